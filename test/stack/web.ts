// A Bridge with the browser on, inside a test network, and turns that a test drives one step at a time.
import { randomUUID } from 'node:crypto';
import { afterAll, onTestFinished } from 'vitest';
import type { Approval } from '../../bridge/src/contract/approvals.ts';
import type { NewChat } from '../../bridge/src/contract/chats.ts';
import { call, type Step, say } from '../../dev/service/model.ts';
import { until } from '../../dev/stack/wait.ts';
import { bridgeForFile } from './fixture.ts';
import { type HostOptions, startNetwork } from './network.ts';
import { descendants } from './processes.ts';

type Decide = (approval: Approval) => Promise<object> | object;

export async function webForFile() {
  const network = await startNetwork();
  afterAll(network.stop);
  const { model, bridge } = await bridgeForFile({ network, args: ['--enable-browser'] });
  const browserProcesses = () => descendants(bridge.pid).filter(({ argv }) => argv.join().includes('/lib/chromium/'));

  /** Serves one page at every path, and records the paths that are asked for. */
  async function site(url: string, html: string, options?: HostOptions) {
    const paths: string[] = [];
    const host = await network.serve(
      url,
      (request, response) => {
        paths.push(request.url ?? '');
        response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(html);
      },
      options,
    );
    return Object.assign(host, { paths });
  }

  /** Begins a turn of real Codex. It ends with `end`, or with the test. */
  async function browse(given: NewChat | { id: string } = {}) {
    const chat =
      'id' in given ? await bridge.get(`/v1/chats/${given.id}`) : await bridge.newChat({ model: 'gpt-5.5', ...given });
    const prompt = `Task ${randomUUID()}`;
    const asked: Approval[] = [];
    const replies: PromiseWithResolvers<Step[]>[] = [];
    const replyAt = (index: number) => (replies[index] ??= Promise.withResolvers());
    model.always(prompt, ({ outputs }) => replyAt(outputs.length).promise);
    const turn = await bridge.send(chat, prompt);
    let steps = 0;

    /** Has Codex call a browser tool, approves unless told otherwise, and gives what the model saw. */
    async function use(tool: string, input: object = {}, decide: Decide = () => ({})): Promise<string> {
      const index = steps++;
      replyAt(index).resolve([call(`browser_${tool}`, input, 'mcp__tools')]);
      return until(`browser_${tool}`, async () => {
        for (const approval of (await bridge.get('/v1/approvals')).items) {
          if (approval.chat_id !== chat.id) continue;
          asked.push(approval);
          await bridge.post(`/v1/approvals/${approval.id}`, { decision: 'approve', ...(await decide(approval)) });
        }
        return model.requestsFor(prompt).at(-1)?.outputs[index];
      });
    }

    async function end() {
      replyAt(steps).resolve([say('Done')]);
      await bridge.waitForTurn(turn);
      await until('the browser to end', () => browserProcesses().length === 0);
    }
    onTestFinished(end);
    const notices = async () => (await bridge.items(chat)).flatMap((item) => (item.kind === 'notice' ? item.code : []));
    return { chat, turn, prompt, asked, use, end, notices };
  }

  return { network, model, bridge, site, browse, browserProcesses };
}
