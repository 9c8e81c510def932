import { VERSION } from '../settings/version.ts';
import type { Connection } from './connection.ts';
import type { Notification } from './protocol.ts';

/** Bulky, unused, or holding command output. */
const UNWANTED_NOTIFICATIONS: Notification['method'][] = [
  'item/commandExecution/outputDelta',
  'item/fileChange/outputDelta',
  'item/reasoning/textDelta',
  'turn/diff/updated',
  'hook/started',
];

export async function initialize(codex: Connection): Promise<void> {
  await codex.request('initialize', {
    clientInfo: { name: 'codex_bridge', title: 'Codex Bridge', version: VERSION },
    capabilities: {
      experimentalApi: true,
      requestAttestation: false,
      optOutNotificationMethods: UNWANTED_NOTIFICATIONS,
    },
  });
  codex.send({ method: 'initialized' });
}
