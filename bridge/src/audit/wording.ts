// An entry is stored in codes and put in words when it is read, so a search sees what a row shows.
import type { AuditEntry, AuditWords } from '../contract/security.ts';
import type { Titles } from './actions.ts';

/** What things are called now. Each look-up gives nothing for one that is gone. */
export interface Names {
  titles: Titles;
  chat(id: string): string | undefined;
  project(id: string): string | undefined;
  grant(key: string): string | undefined;
}

const VERDICTS = { allow: 'Allowed', ask: 'Asked', approve: 'Approved', deny: 'Denied', block: 'Blocked' };
const ACTORS = new Map([
  ['bridge', 'Codex Bridge'],
  ['token', "The Bridge's token"],
]);
const SCOPES: Record<string, string> = { home: 'every chat', chat: 'one chat', schedule: 'one schedule' };
const CODE = /^[a-z]+(?:[_.][a-z]+)*$/;
const ID = /^(?:turn |from chat )?[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}(?:: |$)/;

const SPELLINGS = { mcp: 'MCP', api: 'API', mib: 'MiB' };
const LEADING_TOOL = /^[\w-]+(?=: |$)/;

const spaced = (code: string) =>
  code.replaceAll(/[_.]/g, ' ').replace(/\b(?:mcp|api|mib)\b/, (word) => SPELLINGS[word as keyof typeof SPELLINGS]);
const sentence = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
const decoded = (text: string) => (CODE.test(text) ? sentence(spaced(text)) : text);

/** An MCP server's tools are named like `mcp_nas__list_files`, and Assist's like `HassTurnOn`. */
function toolInWords(name: string, { titles }: Names): string {
  const words = name.replaceAll('__', ', ').replaceAll(/(?<=[a-z])(?=[A-Z])/g, ' ');
  return titles.tools.get(name) ?? sentence(spaced(words.toLowerCase()));
}

function valueInWords(value: unknown): string {
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (Array.isArray(value)) return value.join(', ') || 'none';
  return value && typeof value === 'object' ? `(${fieldsInWords(value)})` : String(value ?? 'default');
}

const fieldsInWords = (fields: object) =>
  Object.entries(fields)
    .map(([name, value]) => `${spaced(name)}: ${name === 'phones' ? `${value.length} chosen` : valueInWords(value)}`)
    .join('; ');

/** For a subject that ends in JSON. One that was cut short stays as it is. */
function choicesInWords(subject: string): string {
  const start = subject.indexOf('{"');
  try {
    return sentence(subject.slice(0, start) + fieldsInWords(JSON.parse(subject.slice(start))));
  } catch {
    return subject;
  }
}

function subjectInWords({ action, subject }: AuditEntry, names: Names): string {
  if (['settings.change', 'policy.change', 'restore.review'].includes(action)) return choicesInWords(subject);
  if (['tool.call', 'tool.result', 'content.flag'].includes(action))
    return subject.replace(LEADING_TOOL, (tool) => toolInWords(tool, names));
  if (action === 'checkup.fix') return decoded(subject);
  if (action === 'instructions.save') return names.project(subject) ?? decoded(subject.replace(ID, ''));
  if (action.startsWith('grant.')) {
    const [, key = subject, scope] = /^(.*) \((home|chat|schedule)\)$/s.exec(subject) ?? [];
    return `${names.grant(key) ?? key}${scope ? `, for ${SCOPES[scope]}` : ''}`;
  }
  return subject.replace(ID, '');
}

export function inWords(entry: AuditEntry, names: Names): AuditWords {
  const { action, actor, chat_id, verdict, outcome } = entry;
  return {
    title: names.titles.actions.get(action)?.title ?? sentence(spaced(action)),
    subject: subjectInWords(entry, names),
    actor: ACTORS.get(actor) ?? actor,
    chat: (chat_id && names.chat(chat_id)) || null,
    verdict: verdict && VERDICTS[verdict],
    outcome: outcome && decoded(outcome),
  };
}
