// Time and memory after 200 real chats of five turns each, one of which runs a command.
import assert from 'node:assert/strict';
import { say, startModel, viaScript } from '../../../dev/service/model.ts';
import { stopWith } from '../../../dev/stack/parts.ts';
import { type BridgeSide, startBridgeSide } from '../bridge-side.ts';
import { overTree, residentMiB } from '../kernel.ts';
import { limitRow, type Report, ratioRow } from '../report.ts';
import { alternate, median } from '../samples.ts';

const CHATS = 200;
const TURNS_EACH = 5;
const WARM_CHATS = 6;
/** As many as the Bridge runs by default. */
const AT_ONCE = 3;

export default (async (add, parts) => {
  const model = stopWith(parts, await startModel());
  const answer = [say(Array.from({ length: 100 }, (_, at) => `word${at} `))];
  model.always('Go on', answer);
  model.always('Add up', ({ outputs: [output] }) => {
    if (output === undefined) return [viaScript('exec_command', { cmd: 'echo sum=$((40 + 2))' })];
    assert.match(output, /sum=42/);
    return answer;
  });

  async function finishChats(side: BridgeSide, count: number) {
    let left = count;
    const work = async () => {
      while (left-- > 0) {
        const prompt = await side.newChat();
        await prompt('Add up');
        for (let turn = 1; turn < TURNS_EACH; turn += 1) await prompt('Go on');
        model.requests.length = 0;
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
  }

  const used = stopWith(parts, await startBridgeSide(model));
  await finishChats(used, WARM_CHATS);
  const warm = residentMiB(used.pid);
  await finishChats(used, CHATS - WARM_CHATS);
  const [own, all] = [residentMiB(used.pid), overTree(used.pid, residentMiB)];

  const firstText = async (side: BridgeSide) => {
    const prompt = await side.loadedChat();
    return async () => (await prompt('Say something')).firstTextMs;
  };
  const fresh = stopWith(parts, await startBridgeSide(model));
  const { before, after } = await alternate(31, { before: await firstText(fresh), after: await firstText(used) });
  add(ratioRow('First text after 1,000 past turns, against a new install', 'ms', median(before), median(after), 1.2));
  add(ratioRow('Bridge RSS after 1,000 turns, against its warm size', 'MiB', warm, own, 1.25));
  add(limitRow('Bridge and Codex after 200 finished chats', 'MiB', all, 400));
}) satisfies Report;
