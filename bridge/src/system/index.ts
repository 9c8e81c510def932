import type { ChatGptAccount } from '../account/account.ts';
import type { ProviderTools } from '../account/provider-tools.ts';
import type { Audit } from '../audit/audit.ts';
import type { CodexRuntime } from '../codex/runtime.ts';
import type { Contributed, Feature } from '../feature/feature.ts';
import type { Catalogue } from '../gate/catalogue.ts';
import type { SettingsStore } from '../settings/settings.ts';
import type { Restore } from '../store/restore.ts';
import { restoreRoutes } from './restore-routes.ts';
import { systemRoutes } from './routes.ts';

interface Needs {
  audit: Audit;
  settings: SettingsStore;
  restore: Restore;
  runtime: CodexRuntime;
  account: ChatGptAccount;
  providerTools: ProviderTools;
  catalogue: Catalogue;
  contributed: Contributed;
}

/** What concerns the Bridge as a whole: its health, capabilities and settings, and the review of a restore. */
export const systemFeature: Feature<Needs> = {
  open({ audit, settings, restore, runtime, account, providerTools, catalogue, contributed }) {
    const options = () => contributed('options');
    return {
      routes: [
        (server) => systemRoutes(server, { runtime, account, providerTools, settings, catalogue, audit, options }),
        (server) => restoreRoutes(server, { restore, audit }),
      ],
    };
  },
};
