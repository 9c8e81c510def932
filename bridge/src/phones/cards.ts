import type { Approval, InboxEntry, Question } from '../contract/approvals.ts';
import { hasCredential } from '../secrets/redact.ts';
import { MAX_MESSAGE } from './phones.ts';

/** Android shows no more. */
const MAX_BUTTONS = 3;
/** Any other kind, such as host access, is approved only on its card in the panel. */
const APPROVABLE = new Set(['command', 'patch', 'note', 'camera', 'template', 'home_call', 'mcp', 'browser_open']);
/** Characters that could make a phone show something other than what would run. */
const DECEPTIVE = /[^\P{C}\n\t]/u;

/** What a button does. A `reply` of null takes the typed text. */
export type Choice = { decision: 'approve' | 'deny'; hash: string } | { part: string; reply: string | null };

/** Something that waits for a person, as a phone shows it. */
export interface Card {
  id: string;
  chatId: string | null;
  title: string;
  message: string;
  buttons: { title: string; choice: Choice }[];
}

const showsInFull = (text: string) => text.length <= MAX_MESSAGE && !hasCredential(text) && !DECEPTIVE.test(text);

/** Approve is offered only when the notification shows all that the panel's card would. */
export function approvalCard({ id, chat_id, kind, title, reasons, detail, image, hash }: Approval): Card {
  const card = { id, chatId: chat_id, title: 'Codex asks for approval' };
  const deny = { title: 'Deny', choice: { decision: 'deny', hash } } as const;
  const exact = detail.format === 'json' ? detail.text.replace(/\n */g, ' ') : detail.text;
  const message = [title, exact, ...reasons].join('\n');
  if (!APPROVABLE.has(kind) || image || !showsInFull(message)) {
    return { ...card, message: `${title}\nTap to review it.`, buttons: [deny] };
  }
  return { ...card, message, buttons: [{ title: 'Approve', choice: { decision: 'approve', hash } }, deny] };
}

export function questionCard({ id, chat_id, parts }: Question): Card {
  const card = { id, chatId: chat_id, title: 'Codex has a question' };
  const [part] = parts;
  const labels = part?.options.map(({ label }) => label) ?? [];
  const listed = labels.length > MAX_BUTTONS;
  const message = [part?.text, ...(listed ? labels : [])].join('\n');
  if (!part || parts.length > 1 || !showsInFull([part.text, ...labels].join('\n'))) {
    return { ...card, message: 'Tap to answer it.', buttons: [] };
  }
  const options = listed ? [] : labels.map((reply) => ({ title: reply, choice: { part: part.id, reply } }));
  const typed = { title: 'Reply', choice: { part: part.id, reply: null } };
  return { ...card, message, buttons: [...options, typed].slice(0, MAX_BUTTONS) };
}

export function changeCard({ id, chat_id, title, gist }: InboxEntry): Card {
  const message = [title, ...(gist ? [gist] : []), 'Tap to review it.'].join('\n');
  return { id, chatId: chat_id, title: 'Codex proposes a change', message, buttons: [] };
}
