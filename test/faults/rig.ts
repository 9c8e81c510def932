// The product under test: the Bridge on a small disk, Codex, and Home Assistant behind a wire that can be cut.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startModel } from '../../dev/service/model.ts';
import { startBridge } from '../../dev/stack/bridge.ts';
import { startHomeAssistant } from '../../dev/stack/home-assistant.ts';
import { stopWith } from '../../dev/stack/parts.ts';
import { until } from '../../dev/stack/wait.ts';
import { addGadget, GADGET_FILES } from '../stack/gadget.ts';
import { Disk } from './disk.ts';
import { GADGET, HomeChanges } from './home-change.ts';
import { Broken, Ledger } from './ledger.ts';
import { outage } from './patience.ts';
import { Provider } from './provider.ts';
import { dialBridge, dialHome, Subscriber } from './subscriber.ts';
import { startWire } from './wire.ts';

const CONFIGURATION = `homeassistant:
  packages: !include_dir_named packages
frontend:
logbook:
energy:
input_boolean:
automation: !include automations.yaml
script: !include scripts.yaml
`;

const MARK_SCRIPT = `mark:
  mode: parallel
  sequence:
    - action: shell_command.mark
      data:
        mark: "{{ mark }}"
`;

export type Rig = Awaited<ReturnType<typeof startRig>>;

/** One restart at a time, as a supervisor would make them. */
function inTurn(restart: () => Promise<void>) {
  let last = Promise.resolve();
  return () => {
    last = last.then(() => outage(restart));
    return last;
  };
}

export async function startRig(parts: AsyncDisposableStack, state: string) {
  const disk = new Disk(join(state, 'disk'));
  const model = stopWith(parts, await startModel());
  const bridge = stopWith(parts, await startBridge({ dir: disk.folder, model, settle: false }));
  await bridge.signIn();
  // Without the floor, writes meet the full disk itself.
  await bridge.patch('/v1/settings', { min_free_disk_mib: 0, max_parallel_turns: 6 });
  const wire = stopWith(parts, await startWire(bridge.url));

  const homeMarks = join(state, 'home-marks.log');
  writeFileSync(homeMarks, '');
  const ha = stopWith(
    parts,
    await startHomeAssistant({
      dir: join(state, 'home-assistant'),
      bridge: { url: wire.url, token: bridge.token },
      access: 'change',
      files: {
        ...GADGET_FILES,
        'configuration.yaml': CONFIGURATION,
        'scripts.yaml': MARK_SCRIPT,
        'packages/marks.yaml': `shell_command:\n  mark: sh -c 'echo "$0" >> ${homeMarks}' {{ mark }}\n`,
      },
    }),
  );
  const entryId = await addGadget(ha, GADGET);
  await until('Home Assistant to save its set-up', () => {
    try {
      return readFileSync(join(ha.config, '.storage/core.config_entries'), 'utf8').includes(entryId);
    } catch {
      return false;
    }
  });

  const failure = Promise.withResolvers<never>();
  let killed = 0;
  function watchBridge() {
    const { pid } = bridge;
    void bridge.exited.then((code) => {
      if (pid !== killed) failure.reject(new Broken('recovery', `The Bridge ended by itself, with code ${code}`));
    });
  }
  watchBridge();
  parts.defer(() => {
    killed = bridge.pid;
  });

  const books = { ledger: new Ledger() };
  const subscribers = [
    (after?: number) => dialBridge(bridge, `/v1/events${after ? `?after=${after}` : ''}`),
    (after?: number) => dialHome(ha.url, ha.adminToken, after),
  ].map((dial) => stopWith(parts, new Subscriber(dial, () => books.ledger)));
  for (const subscriber of subscribers) subscriber.follow().catch(failure.reject);

  return {
    ...{ disk, model, bridge, wire, ha, homeMarks, books, subscribers },
    provider: new Provider(model, new HomeChanges(entryId)),
    /** Rejects when something breaks that no round is waiting on. */
    failure: failure.promise,
    killHome: inTurn(() => ha.restart('SIGKILL')),
    killBridge: inTurn(async () => {
      killed = bridge.pid;
      await bridge.kill('SIGKILL');
      await bridge.restart().catch((error: Error) => {
        throw new Broken('recovery', error.message.split('\n')[0] ?? '');
      });
      watchBridge();
    }),
  };
}
