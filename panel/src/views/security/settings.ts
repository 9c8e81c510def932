import type { LitElement } from 'lit';
import { fetched } from '../../components/fetched.ts';
import type { Settings, SettingsPatch } from '../../data/contract.ts';
import type { Session } from '../../data/session.ts';

export function settingsFor(host: LitElement & { session: Session }) {
  const settings = fetched(host, () => host.session.api.get<Settings>('settings'), 'settings.updated');
  const change = async (patch: SettingsPatch) =>
    settings.set(await host.session.api.send<Settings>('PATCH', 'settings', patch));
  return Object.assign(settings, { change });
}
