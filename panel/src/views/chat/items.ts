import {
  mdiFileDocumentEditOutline,
  mdiFileDocumentPlusOutline,
  mdiFileDocumentRemoveOutline,
  mdiLightbulbOutline,
  mdiWrenchOutline,
} from '@mdi/js';
import { css, html, nothing } from 'lit';
import '../../components/callout.ts';
import '../../components/copy-button.ts';
import '../../components/markdown.ts';
import { lazy } from '../../components/lazy.ts';
import type { Api } from '../../data/api.ts';
import type { Item } from '../../data/contract.ts';
import { t } from '../../strings/index.ts';
import './command.ts';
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

interface Place {
  api: Api;
  endsTurn: boolean;
  endsChat: boolean;
}

export function renderItem(item: Item, { api, endsTurn, endsChat }: Place): unknown {
  switch (item.kind) {
    case 'user':
      return html`<div class="user" dir="auto">${item.text}</div>`;
    case 'assistant':
      return html`<div class="assistant">
        <cb-markdown .text=${item.text}></cb-markdown>
        ${endsTurn ? html`<cb-copy-button .text=${item.text} label=${t('chat.copy_answer')}></cb-copy-button>` : nothing}
        ${outcome(item)}
      </div>`;
    case 'reasoning':
      if (!item.text) return nothing;
      return html`<details class="reasoning">
        ${foldingStep(step(item, mdiLightbulbOutline, t('chat.item.reasoning')))}
        <cb-markdown .text=${item.text}></cb-markdown>
      </details>`;
    case 'command':
      return html`<cb-command .api=${api} .item=${item}></cb-command>`;
    case 'file_change':
      return item.changes.map(
        ({ path, change }) =>
          html`<div class="step">${step(item, CHANGE_ICONS[change], changeVerb(item, change), path)}</div>`,
      );
    case 'tool':
      return html`<div class="step">${step(item, mdiWrenchOutline, t('chat.item.tool'), item.text)}</div>`;
    case 'notice':
      if (item.code === 'message_blocked' && endsChat) return warning(api, 'blocked', item.turn_id, item.text);
      return html`<cb-callout level=${item.level} heading=${item.code === 'content_flagged' ? t('flagged.marker') : ''}>${item.text}</cb-callout>`;
  }
}

export const itemStyles = [
  stepStyles,
  css`
    .user {
      width: fit-content; max-width: 85%; max-height: 60vh; margin: 16px 0; margin-inline-start: auto; padding: 9px 16px;
      overflow-y: auto; border-radius: 20px; background: color-mix(in srgb, var(--cb-accent) 13%, transparent);
      white-space: pre-wrap; overflow-wrap: anywhere;
    }
    .assistant { margin: 10px 0; }
    .assistant cb-copy-button { margin-block: 2px -8px; margin-inline-start: -8px; vertical-align: middle; }
    .reasoning cb-markdown {
      margin: 4px 8px 10px; padding-inline-start: 16px; border-inline-start: 2px solid var(--cb-line);
      color: var(--cb-muted); font-size: 14px;
    }
    cb-callout { margin: 10px 0; font-size: 14px; }
  `,
];
