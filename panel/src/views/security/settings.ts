import type { LitElement } from 'lit';
import { fetched } from '../../components/fetched.ts';
import type { SettingsPatch } from '../../data/contract.ts';
import type { Session } from '../../data/session.ts';
import { fetchSettings, updateSettings } from '../../data/system.ts';

export function settingsFor(host: LitElement & { session: Session }) {
  const settings = fetched(host, () => fetchSettings(host.session.api), 'settings.updated');
  const change = async (patch: SettingsPatch) => settings.set(await updateSettings(host.session.api, patch));
  return Object.assign(settings, { change });
}
