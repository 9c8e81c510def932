// The panel in Chromium, inside Home Assistant: its first load, opening a long chat, and streaming a long reply.
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { gzipSync } from 'node:zlib';
import { chromium, type Page } from 'playwright-core';
import { pause, say } from '../../../dev/service/model.ts';
import { startStack } from '../../../dev/stack/stack.ts';
import { signedInState } from '../../browser/signed-in.ts';
import { limitRow, type Report, type Row, ratioRow } from '../report.ts';
import { alternate, median } from '../samples.ts';

type Stack = Awaited<ReturnType<typeof startStack>>;

const OPENINGS = 7;
const WORDS = Array.from({ length: 20_000 }, (_, at) => (at % 50 === 7 ? `**w${at}**` : `word${at % 1000}`));
const every = (count: number, mark: string) => WORDS.map((word, at) => word + (at % count === count - 1 ? mark : ' '));
const REPLIES = {
  paragraphs: every(60, '.\n\n'),
  'one paragraph': every(15, '. '),
  'one list': ['- ', ...every(8, '\n- ')],
  'one code block': ['```python\n', ...every(8, ' = "text"\n'), '```'],
};

const shown = (page: Page, text: string) => page.getByRole('log').getByText(text, { exact: true }).waitFor();

const navigate = (page: Page, path: string) =>
  page.evaluate(`history.pushState(null, '', '${path}'); dispatchEvent(new CustomEvent('location-changed'))`);

/** One real turn, and then as many more answers as it takes, written straight into the database. */
async function chatOf({ bridge }: Stack, count: number) {
  const chat = await bridge.newChat();
  const turn = await bridge.runTurn(chat, 'Begin');
  using db = new DatabaseSync(join(bridge.data, 'bridge.sqlite'), { timeout: 10_000 });
  db.prepare(
    `WITH RECURSIVE n (i) AS (SELECT 3 UNION ALL SELECT i + 1 FROM n WHERE i < CAST(:count AS INTEGER))
     INSERT INTO items (id, chat_id, turn_id, status, kind, text, details, created_at)
     SELECT :chat || i, :chat, :turn, 'completed', 'assistant', 'Answer **number** ' || i, '{}', :now FROM n`,
  ).run({ count, chat: chat.id, turn: turn.id, now: turn.created_at });
  return { path: `/codex/chat/${chat.id}`, last: `Answer number ${count}` };
}

type SeededChat = Awaited<ReturnType<typeof chatOf>>;

async function firstLoad(page: Page, origin: string, chat: SeededChat): Promise<Row> {
  const scripts: Promise<Buffer>[] = [];
  page.on('response', (response) => /codex_bridge.*\.js$/.test(response.url()) && scripts.push(response.body()));
  await page.goto(origin + chat.path);
  await shown(page, chat.last);
  page.removeAllListeners('response');
  if (scripts.length === 0) throw new Error('No script of the panel was seen to load');
  const kB = (await Promise.all(scripts)).reduce((sum, script) => sum + gzipSync(script).length, 0) / 1000;
  return limitRow('First load of the panel, gzipped JavaScript', 'kB', kB, 80);
}

/** Runs in the page, so that the driver's polling is not timed: from the navigation to the frame after the items. */
const timedOpening = (path: string) => `(async () => {
  const frame = () => new Promise(requestAnimationFrame);
  const began = performance.now();
  history.pushState(null, '', '${path}');
  dispatchEvent(new CustomEvent('location-changed'));
  while (!chatScreen.shadowRoot.querySelector('cb-transcript')?.shadowRoot.querySelector('cb-markdown')) await frame();
  await frame();
  return performance.now() - began;
})()`;

async function opening(page: Page, short: SeededChat, long: SeededChat): Promise<Row> {
  const open = async ({ path }: SeededChat) => {
    await navigate(page, '/codex');
    await page.locator('cb-transcript').waitFor({ state: 'detached' });
    await page.locator('cb-chat').evaluate((chatScreen) => void Object.assign(globalThis, { chatScreen }));
    return page.evaluate<number>(timedOpening(path));
  };
  const { few, many } = await alternate(OPENINGS, { few: () => open(short), many: () => open(long) });
  return ratioRow('Opening 10,000 items in the panel, against 100', 'ms', median(few), median(many), 1.5);
}

/** The longest task of the page's main thread, in milliseconds of that thread's own processor time. */
function longestTask(trace: Buffer): number {
  type Event = { name: string; pid: number; tid: number; tdur?: number; args?: { name?: string } };
  const events: Event[] = JSON.parse(trace.toString()).traceEvents;
  const main = events.filter(({ args }) => args?.name === 'CrRendererMain');
  const tasks = events.filter(
    ({ pid, tid, tdur }) => tdur && main.some((each) => each.pid === pid && each.tid === tid),
  );
  if (tasks.length === 0) throw new Error('The trace holds no task of the main thread');
  return tasks.reduce((longest, { tdur = 0 }) => Math.max(longest, tdur), 0) / 1000;
}

async function* streaming(page: Page, { bridge, model }: Stack): AsyncIterable<Row> {
  const browser = page.context().browser();
  for (const [shape, deltas] of Object.entries(REPLIES)) {
    const chat = await bridge.newChat();
    await bridge.runTurn(chat, 'Begin');
    await navigate(page, `/codex/chat/${chat.id}`);
    await shown(page, 'OK');
    model.queue.push([
      say([...deltas.flatMap((delta, at) => (at % 200 ? [delta] : [pause(15), delta])), '\n\nThe end']),
    ]);
    const answers = await page.getByRole('log').elementHandle();
    await browser?.startTracing(page, { categories: ['toplevel'] });
    await bridge.runTurn(chat, 'Say a lot');
    // A locator would search the whole reply on the thread that is being timed.
    await page.waitForFunction(
      (log) => [...log.querySelectorAll('cb-markdown')].at(-1).shadowRoot.lastElementChild?.textContent === 'The end',
      answers,
    );
    const longest = longestTask((await browser?.stopTracing()) ?? Buffer.of());
    yield limitRow(`Longest task, streaming 20,000 words as ${shape}`, 'ms', longest, 100);
  }
}

export default (async (add, parts) => {
  const stack = await startStack({ bridge: { guardian: 'off' } });
  parts.defer(stack.stop);
  const browser = parts.use(
    await chromium.launch({ executablePath: process.env.CHROMIUM, args: ['--no-proxy-server'] }),
  );
  const { url, adminToken } = stack.ha;
  const storageState = signedInState(url, adminToken);
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, storageState, serviceWorkers: 'block' });
  page.setDefaultTimeout(120_000);

  const [short, long] = [await chatOf(stack, 100), await chatOf(stack, 10_000)];
  add(await firstLoad(page, url, short));
  add(await opening(page, short, long));
  for await (const row of streaming(page, stack)) add(row);
}) satisfies Report;
