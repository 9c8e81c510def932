// Home Assistant dials a Bridge that has come back only every few seconds, and the queue is ready sooner.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { hold, say } from '../../dev/service/model.ts';
import { homeForFile } from '../stack/fixture.ts';
import { descendants } from '../stack/processes.ts';

const { model, bridge, linked } = await homeForFile();
const haPid = descendants(process.pid).find(({ argv }) => argv.includes('homeassistant')).pid;

/** Home Assistant stays frozen, so that it cannot link, until `thaw`. */
async function queuedThroughRestart(text: string) {
  await linked();
  const [chat, held] = [await bridge.newChat({ model: 'gpt-5.5' }), hold()];
  model.when('Keep busy', [held, say('Done')]);
  await bridge.send(chat, 'Keep busy');
  await held.reached;
  const turn = await bridge.send(chat, text);
  const thaw = () => void process.kill(haPid, 'SIGCONT');
  process.kill(haPid, 'SIGSTOP');
  onTestFinished(thaw);
  await bridge.kill();
  await bridge.restart();
  const notices = async () => JSON.stringify((await bridge.items(chat)).filter(({ kind }) => kind === 'notice'));
  return { turn, thaw, notices };
}

test('a message that was queued through a restart waits for the home, and gets its tools and overview', async () => {
  const { turn, thaw, notices } = await queuedThroughRestart('Which lights are on?');
  await sleep(2000);
  thaw();
  await bridge.waitForTurn(turn, 'completed');
  expect(await notices()).not.toContain('home_offline');
  const { raw } = model.requestsFor('Which lights are on?').at(-1);
  expect(raw).toContain('"name":"home_propose"');
  expect(raw).toContain('You are inside this Home Assistant');
});

test('Stop ends that wait', async () => {
  const { turn } = await queuedThroughRestart('Never mind');
  await bridge.waitForTurn(turn, 'running');
  expect(await bridge.post(`/v1/turns/${turn.id}/stop`)).toMatchObject({ status: 'stopped' });
  expect(model.requestsFor('Never mind')).toEqual([]);
});

test('when Home Assistant stays away, the message runs without it and says so', async () => {
  const { turn, notices } = await queuedThroughRestart('Go on anyway');
  await bridge.waitForTurn(turn, 'completed');
  expect(await notices()).toContain('home_offline');
});
