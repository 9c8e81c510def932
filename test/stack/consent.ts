// What the tests of policy, approvals, questions and notes share.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { call, hold, type Reply, say, viaScript } from '../../dev/service/model.ts';
import { until } from '../../dev/stack/wait.ts';
import { bridgeForFile } from './fixture.ts';

type Ref = { id: string };
type Input = Record<string, unknown>;

/** The two ways in which models call tools. */
export const STYLES = [
  {
    style: 'direct tools',
    model: 'gpt-5.5',
    run: (input: Input) => call('exec_command', input),
    use: (tool: string, input: Input) => call(tool, input, 'mcp__tools'),
  },
  {
    style: 'code mode',
    model: null,
    run: (input: Input) => viaScript('exec_command', input),
    use: (tool: string, input: Input) => viaScript(`mcp__tools__${tool}`, input),
  },
];

export async function consentStack(given?: Awaited<ReturnType<typeof bridgeForFile>>) {
  const { model, bridge } = given ?? (await bridgeForFile());

  /** Sets up stored state that no route can make. */
  function sql(statement: string, ...values: string[]) {
    using db = new DatabaseSync(join(bridge.data, 'bridge.sqlite'), { timeout: 5000 });
    db.prepare(statement).run(...values);
  }

  /** Starts a turn that gets these replies. `finish` gives the model's last request. */
  async function begin(chat: Ref, ...replies: Reply[]) {
    const prompt = `Task ${randomUUID()}`;
    model.when(prompt, ...replies, [say('Done')]);
    const turn = await bridge.send(chat, prompt);
    const requests = () => model.requestsFor(prompt);
    return { turn, requests, finish: () => bridge.waitForTurn(turn, 'completed').then(() => requests().at(-1)) };
  }

  /** Like `begin`, for a turn that is made a schedule's while it is queued. */
  async function beginUnattended(chat: Ref, policy: object | undefined, ...replies: Reply[]) {
    const gap = hold();
    await begin(chat, [gap, say('First')]);
    const begun = await begin(chat, ...replies);
    const actor = JSON.stringify({ id: null, name: null, attended: false });
    const terms = JSON.stringify({ origin: { kind: 'schedule', id: 'nightly' }, policy });
    sql('UPDATE turns SET actor = ?, terms = ? WHERE id = ?', actor, terms, begun.turn.id);
    gap.release();
    return begun;
  }

  const listed = async (route: string, chat: Ref) =>
    (await bridge.get(`/v1/${route}`)).items.filter(({ chat_id }: { chat_id: string }) => chat_id === chat.id);

  return {
    model,
    bridge,
    sql,
    begin,
    beginUnattended,
    listed,
    play: async (chat: Ref, ...replies: Reply[]) => (await begin(chat, ...replies)).finish(),
    next: (route: string, chat: Ref) => until(route, async () => (await listed(route, chat))[0]),
    decide: ({ id }: Ref, decision: string, more = {}) =>
      bridge.request('POST', `/v1/approvals/${id}`, { decision, ...more }),
    flag: (chat: Ref) => sql('INSERT INTO flagged_chats VALUES (?, ?)', chat.id, new Date().toISOString()),
  };
}
