import {
  mdiFileDocumentEditOutline,
  mdiFileDocumentPlusOutline,
  mdiFileDocumentRemoveOutline,
  mdiImageOutline,
  mdiLightbulbOutline,
  mdiWeb,
} from '@mdi/js';
import { css, html, nothing } from 'lit';
import '../../components/callout.ts';
import '../../components/copy-button.ts';
import '../../components/markdown.ts';
import { fileLinkStyles } from '../../components/file-link.ts';
import { lazy } from '../../components/lazy.ts';
import type { Api } from '../../data/api.ts';
import type { Item } from '../../data/contract.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { attachedFiles } from '../files/beside.ts';
import { checklist, checklistStyles } from './checklist.ts';
import './command.ts';
import { proposal } from './extras.ts';
import { foldingStep, outcome, step, stepStyles } from './step.ts';

const CHANGE_ICONS = {
  add: mdiFileDocumentPlusOutline,
  update: mdiFileDocumentEditOutline,
  delete: mdiFileDocumentRemoveOutline,
};

/** "Created" is said only of a change that really happened. */
function changeVerb({ status }: Item, change: keyof typeof CHANGE_ICONS): string {
  if (status === 'completed') return t(`chat.change.${change}`);
  return t(status === 'running' ? 'chat.change.running' : 'chat.change.unfinished');
}

export const warning = lazy(
  () => import('./warnings.ts'),
  (api: Api, kind: 'flagged' | 'blocked', subject: string, text: string) =>
    html`<cb-warning .api=${api} kind=${kind} subject=${subject}>${text}</cb-warning>`,
);

const failure = lazy(
  () => import('./failure.ts'),
  (api: Api, item: Extract<Item, { kind: 'notice' }>) => html`<cb-failure .api=${api} .item=${item}></cb-failure>`,
);

const changes = lazy(
  () => import('../changes/turn-changes.ts'),
  (api: Api, { turn_id, files, undone, not_kept }: Extract<Item, { kind: 'changes' }>) =>
    html`<cb-turn-changes .api=${api} .turnId=${turn_id} .files=${files} .undone=${undone} .notKept=${!!not_kept}></cb-turn-changes>`,
);

const picture = lazy(
  () => Promise.all([import('../preview/preview.ts'), import('./download-button.ts')]),
  (session: Session, { chat_id: chatId, turn_id: turnId, text: path }: Item) =>
    html`<div class="picture">
      <cb-preview .session=${session} .chatId=${chatId} .path=${path} .turnId=${turnId}></cb-preview>
      <cb-download-button .session=${session} .file=${{ chatId, path, turnId }}></cb-download-button>
    </div>`,
);

const toolStep = lazy(
  () => import('./tool-step.ts'),
  (item: Item) => html`<cb-tool-step .item=${item}></cb-tool-step>`,
);

function image(item: Item, session: Session) {
  const unsaved = item.status === 'running' ? 'transcript.image_running' : 'transcript.image_unfinished';
  return html`<div class="step">${step(item, mdiImageOutline, t(item.text ? 'transcript.image' : unsaved), item.text, true)}</div>
    ${item.text ? picture(session, item) : nothing}`;
}

function cost({ requests, tokens, guardian_requests, guardian_tokens }: NonNullable<Item['cost']>, session: Session) {
  const { format } = new Intl.NumberFormat(session.hass().locale.language, { notation: 'compact' });
  const spent = (count: number, used: number) =>
    t(count === 1 ? 'chat.cost.one' : 'chat.cost.many', { count, tokens: format(used) });
  const share = guardian_requests ? t('chat.cost.guardian', { share: spent(guardian_requests, guardian_tokens) }) : '';
  return html`<span class="cost muted"><span>${spent(requests, tokens)}</span> <span>${share}</span></span>`;
}

/** Codex starts a summary with a title in bold. */
const titleOf = ({ text }: Item) => /^\*\*(.{1,80}?)\*\*/.exec(text)?.[1];

interface Place {
  session: Session;
  workspace: string | undefined;
  endsTurn: boolean;
  endsChat: boolean;
}

export function renderItem(item: Item, { session, workspace, endsTurn, endsChat }: Place): unknown {
  const { api } = session;
  switch (item.kind) {
    case 'proposed_plan':
      return proposal(item.text);
    case 'user':
      return html`<div class="prompt ${item.text.trim() ? '' : 'wordless'}">
        <cb-copy-button .text=${item.text} label=${t('transcript.copy_message')}></cb-copy-button>
        <div class="user" dir="auto">${item.text}</div>
      </div>${attachedFiles(item.attachments, Boolean(item.workspace))}
      ${item.unread ? html`<p class="unread muted">${t('transcript.unread')}</p>` : nothing}
      ${item.cost ? html`<p class="unread">${cost(item.cost, session)}</p>` : nothing}`;
    case 'assistant':
      return html`<div class="assistant">
        <cb-markdown .text=${item.text} .workspace=${workspace}></cb-markdown>
        ${endsTurn ? html`<cb-copy-button .text=${item.text} label=${t('chat.copy_answer')}></cb-copy-button>` : nothing}
        ${outcome(item)}${item.cost ? cost(item.cost, session) : nothing}
      </div>`;
    case 'reasoning':
      return html`<details class="reasoning">
        ${foldingStep(html`${step(item, mdiLightbulbOutline, t('chat.item.reasoning'))}<span class="truncate">${titleOf(item)}</span>`)}
        <cb-markdown .text=${item.text} .workspace=${workspace}></cb-markdown>
      </details>`;
    case 'command':
      return html`<cb-command .api=${api} .item=${item}></cb-command>`;
    case 'file_change':
      return item.changes.map(
        ({ path, change }) =>
          html`<div class="step">${step(item, CHANGE_ICONS[change], changeVerb(item, change), path, item.status === 'completed' && change !== 'delete')}</div>`,
      );
    case 'changes':
      return changes(api, item);
    case 'checklist':
      return checklist(item);
    case 'search':
      return html`<div class="step">${step(item, mdiWeb, t(item.status === 'running' ? 'transcript.search_running' : 'transcript.search'), item.text)}</div>`;
    case 'image':
      return image(item, session);
    case 'tool':
      return toolStep(item);
    case 'notice':
      if (item.code === 'message_blocked' && endsChat) return warning(api, 'blocked', item.turn_id, item.text);
      // Its own text is an order to the model.
      if (item.code === 'approval_denied') return html`<cb-callout>${t('chat.item.denied')}</cb-callout>`;
      if (endsChat && (item.level === 'error' || item.code === 'interrupted')) return failure(api, item);
      return html`<cb-callout level=${item.level} .code=${item.level === 'error' ? item.code : ''} heading=${item.code === 'content_flagged' ? t('flagged.marker') : ''}>${item.text}</cb-callout>`;
  }
}

export const itemStyles = [
  stepStyles,
  checklistStyles,
  fileLinkStyles,
  css`
    .prompt { display: flex; align-items: center; justify-content: flex-end; gap: 4px; }
    @media (hover: hover) { .prompt:not(:hover, :focus-within) cb-copy-button { opacity: 0; } }
    .wordless { height: 24px; }
    .wordless > * { display: none; }
    .unread { margin: -12px 0 12px; font-size: 13px; text-align: end; }
    .picture { display: grid; gap: 8px; max-width: 480px; margin: 4px 0 10px; }
    .user {
      width: fit-content; max-width: 85%; max-height: 60vh; margin: 16px 0; padding: 9px 16px;
      overflow-y: auto; border-radius: 20px; background: color-mix(in srgb, var(--cb-accent) 13%, transparent);
      white-space: pre-wrap; overflow-wrap: anywhere;
    }
    .cost {
      display: inline-flex; flex-wrap: wrap; column-gap: 4px; max-width: calc(100% - 48px);
      font-size: 12px; line-height: 1.3; vertical-align: middle;
    }
    .assistant { margin: 10px 0; }
    .assistant cb-copy-button { margin-block: 2px -8px; margin-inline-start: -8px; vertical-align: middle; }
    .assistant .cost { margin-block: 2px -8px; }
    .reasoning cb-markdown {
      margin: 4px 8px 10px; padding-inline-start: 16px; border-inline-start: 2px solid var(--cb-line);
      color: var(--cb-muted); font-size: 14px;
    }
    cb-callout { margin: 10px 0; font-size: 14px; }
  `,
];
