import type { InstructionSource } from '../../chats/turn/turn-context.ts';
import type { Records } from './records.ts';

const MOST_TOLD = 10;

/** Tells a chat's model how its proposals were decided. */
export const proposalNews = (records: Records): InstructionSource => ({
  name: 'What became of the proposals',
  read({ chatId }) {
    const decided = records.page({ limit: MOST_TOLD }, chatId).items.filter(({ status }) => status !== 'pending');
    const lines = decided.map(({ id, status, problem }) => JSON.stringify({ id, status, why: problem?.message }));
    return lines.length > 0 ? `What became of this chat's proposals to change the home:\n${lines.join('\n')}` : '';
  },
});
