import type { Database } from '../../store/database.ts';
import type { ChatRow } from '../chats.ts';

const PAGE = 100;

interface Row {
  position: number;
  kind: string;
  status: string;
  text: string;
  details: string;
}

const literal = (text: string) => text.replace(/\s+/g, ' ').replace(/[\\`*_[\]<>#&~|]/g, '\\$&');
const quoted = (text: string) => text.replace(/^/gm, '> ');

function fenced(text: string, language = ''): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}

function stepsOf(details: string): string {
  const steps: { text: string; state: string }[] = JSON.parse(details).steps;
  return steps.map(({ text, state }) => `- [${state === 'done' ? 'x' : ' '}] ${literal(text)}`).join('\n');
}

function markdownOf({ kind, text, details }: Row): string {
  if (kind === 'user') {
    const { attachments = [] }: { attachments?: string[] } = JSON.parse(details);
    const files = attachments.map((path) => `- attached: ${literal(path)}`).join('\n');
    return [text && quoted(text), files].filter(Boolean).join('\n\n');
  }
  if (kind === 'reasoning') return quoted(text);
  if (kind === 'assistant' || kind === 'proposed_plan') return text;
  if (kind === 'command') return fenced(text, 'sh');
  if (kind === 'checklist') return stepsOf(details);
  if (kind !== 'file_change') return `*${literal(`${kind.replaceAll('_', ' ')}: ${text}`.trim())}*`;
  const changes: { change: string; path: string }[] = JSON.parse(details).changes;
  return changes.map(({ change, path }) => `- ${change}: ${literal(path)}`).join('\n');
}

/** A whole chat as Markdown, a page of items at a time. */
export function* exportChat(db: Database, { id, title }: ChatRow): Generator<string> {
  yield `# ${literal(title) || 'New chat'}\n`;
  const sql = `SELECT * FROM items WHERE chat_id = :id AND kind != 'changes' AND position > :after
    ORDER BY position LIMIT ${PAGE}`;
  let speaker = '';
  let after: number | undefined = 0;
  while (after !== undefined) {
    const rows: Row[] = db.all<Row>(sql, { id, after });
    for (const row of rows) {
      const next = row.kind === 'user' ? 'You' : 'Codex';
      if (next !== speaker) yield `\n## ${next}\n`;
      speaker = next;
      yield `\n${markdownOf(row)}\n${row.status === 'completed' ? '' : `\n*(${row.status})*\n`}`;
    }
    after = rows.at(-1)?.position;
  }
}
