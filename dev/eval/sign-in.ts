import { setTimeout as sleep } from 'node:timers/promises';
import type { Account } from '../../bridge/src/contract/account.ts';
import type { BridgeClient } from '../stack/bridge-client.ts';

/** Shows a device code unless the Bridge is signed in, and waits for as long as the code lasts. */
export async function signInByCode(bridge: BridgeClient, show: (text: string) => void): Promise<void> {
  if ((await bridge.waitForAccount()).status === 'signed_in') return;
  let account = await bridge.post<Account>('/v1/account/login');
  if (account.login)
    show(`Sign in with ChatGPT: open ${account.login.verification_url} and enter ${account.login.user_code}`);
  while (account.status === 'signing_in') {
    await sleep(200);
    account = await bridge.get<Account>('/v1/account');
  }
  if (account.status !== 'signed_in') throw new Error(`The sign-in failed. ${account.problem?.message ?? ''}`);
}
