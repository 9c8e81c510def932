import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const INTEGRATION = join(import.meta.dirname, '../../integration/codex_bridge');

// No `default_config`, which would search the network and call the cloud.
const CONFIGURATION = `homeassistant:
  name: Home
  time_zone: ${Intl.DateTimeFormat().resolvedOptions().timeZone}
  unit_system: metric
  country: GB
frontend:
recorder:
history:
logbook:
automation: !include automations.yaml
script: !include scripts.yaml
scene: !include scenes.yaml
`;

const store = (key: string, version: number, data: object) => JSON.stringify({ key, version, data });

/** Lays out a configuration folder, keeping whatever Home Assistant and its users have saved there. */
export function writeConfig(config: string, port: number, extraYaml: string, integration = INTEGRATION): void {
  const write = (name: string, text: string) => writeFileSync(join(config, name), text);
  const seed = (name: string, text: string) => existsSync(join(config, name)) || write(name, text);

  mkdirSync(join(config, '.storage'), { recursive: true, mode: 0o700 });
  mkdirSync(join(config, 'custom_components'), { recursive: true });
  const link = join(config, 'custom_components/codex_bridge');
  rmSync(link, { force: true });
  symlinkSync(integration, link);

  write('configuration.yaml', `${CONFIGURATION}${extraYaml}\n`);
  // An `http:` block in YAML is only a trial, which Home Assistant reverts after five minutes.
  write('.storage/http', store('http', 1, { server_host: ['127.0.0.1'], server_port: port }));
  // Keeps mDNS off the network. Without this, a machine with only loopback gives no integration an HTTP session.
  seed('.storage/core.network', store('core.network', 1, { configured_adapters: ['lo'] }));
  // These steps would add integrations that call the internet.
  seed('.storage/onboarding', store('onboarding', 4, { done: ['core_config', 'analytics', 'integration'] }));
  seed('automations.yaml', '[]\n');
  seed('scripts.yaml', '');
  seed('scenes.yaml', '');
}
