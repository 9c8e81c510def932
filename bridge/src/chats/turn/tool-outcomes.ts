import type { Audit } from '../../audit/audit.ts';
import type { ItemContent, ItemStatus } from '../../contract/items.ts';
import { BUILT_INS } from '../../gate/built-ins.ts';
import type { TurnContext } from '../../gate/turn-context.ts';

/** A provider's tool is left out, because its outcome is audited where it runs. */
function builtInOf({ kind, text }: ItemContent): string | undefined {
  if (kind === 'command') return `${BUILT_INS.get('Bash')?.name}: ${text}`;
  if (kind === 'file_change') return `${BUILT_INS.get('apply_patch')?.name}: ${text}`;
  if (kind === 'search') return BUILT_INS.get('webrun')?.name;
  if (kind === 'image') return BUILT_INS.get('image_genimagegen')?.name;
  return kind === 'tool' && [...BUILT_INS.values()].some(({ name }) => name === text) ? text : undefined;
}

/** Audits how each of Codex's own tools ended in one turn. */
export class ToolOutcomes {
  readonly #note: (subject: string, outcome: string) => void;
  readonly #running = new Map<string, string>();

  constructor(audit: Audit, { actor, chatId }: TurnContext) {
    this.#note = (subject, outcome) => audit.note({ actor, chat_id: chatId, action: 'tool.result', subject, outcome });
  }

  observe(source: string, content: ItemContent, status: ItemStatus): void {
    const subject = builtInOf(content);
    if (!subject) return;
    if (status === 'running') {
      this.#running.set(source, subject);
      return;
    }
    this.#running.delete(source);
    this.#note(
      subject,
      content.kind === 'command' && content.exit_code !== null ? `exit ${content.exit_code}` : status,
    );
  }

  turnEnded(): void {
    for (const subject of this.#running.values()) this.#note(subject, 'unfinished');
  }
}
