import type { ForkParts } from '../chats/fork.ts';
import { Organiser } from '../chats/organiser.ts';
import { Removal, type RemovalParts } from '../chats/removal.ts';
import { Search } from '../chats/search.ts';
import type { CodexRuntime } from '../codex/runtime.ts';
import type { Questions } from '../gate/questions.ts';

interface Parts extends RemovalParts, Omit<ForkParts, 'removal'> {
  runtime: CodexRuntime;
  questions: Questions;
}

export function wireOrganise(parts: Parts) {
  const search = new Search(parts.db, parts.feed, parts.log);
  const removal = new Removal(parts);
  parts.runtime.on('ready', () => void removal.sweep());
  parts.chats.onDelete(({ id }) => parts.questions.withdraw(id));
  return { search, removal, organiser: new Organiser({ ...parts, search, removal }) };
}
