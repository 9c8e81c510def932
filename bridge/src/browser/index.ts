import type { Transcript } from '../chats/transcript/transcript.ts';
import type { Allowed, Feature } from '../feature/feature.ts';
import type { Consent } from '../gate/consent.ts';
import type { HouseAddresses } from '../link/house-addresses.ts';
import type { AppStart } from '../sandbox/start-record.ts';
import { installationOf, switchedOff } from '../settings/installation.ts';
import type { Workers } from '../workers/workers.ts';
import type { Quota } from '../workspaces/quota.ts';

interface Needs {
  allowed: Allowed;
  appStart: AppStart | undefined;
  workers: Workers | undefined;
  consent: Consent;
  houseAddresses: HouseAddresses;
  quota: Quota;
  transcript: Transcript;
}

/** The rest of this folder loads only when the browser is on. */
export const browserFeature: Feature<Needs> = {
  workerKind: async ({ browser }) => (browser ? (await import('./kind.ts')).BROWSER : undefined),
  async open({ allowed, appStart, workers, consent, houseAddresses, quota, transcript }) {
    if (!allowed.browser || !workers) {
      return { options: [{ name: 'browser', unavailable: () => switchedOff('browser', installationOf(appStart)) }] };
    }
    const { openBrowser } = await import('./provider.ts');
    const { provider, grantKind } = openBrowser({ workers, consent, houseAddresses, quota, transcript });
    return {
      tools: [provider],
      grantKinds: [grantKind],
      options: [{ name: 'browser', unavailable: () => workers.unavailable('browser') }],
    };
  },
};
