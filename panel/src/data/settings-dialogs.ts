// The dialogs of Home Assistant that a reply can offer. A reply only names one; all else comes from Home Assistant.
import type { Hass } from './hass.ts';

export type Dialog = { name: string; path: string } & (
  | { kind: 'add' }
  | { kind: 'options'; entryId: string }
  | { kind: 'repair' | 'sign_in'; domain: string; issueId: string }
);

interface Entry {
  domain: string;
  title: string;
  state: string;
  supports_options: boolean;
}

export interface Issue {
  domain: string;
  issue_id: string;
  translation_key: string | null;
  translation_placeholders: Record<string, string> | null;
}

/** Codex must not lead a person to widen its own access. */
const OWN = 'codex_bridge';

const ask = <Result>({ connection }: Hass, type: string, more = {}) =>
  connection.sendMessagePromise<Result>({ type, ...more });

const manifestOf = (hass: Hass, integration: string) =>
  ask<{ name: string; config_flow?: boolean }>(hass, 'manifest/get', { integration });

async function adding(hass: Hass, domain: string): Promise<Dialog | undefined> {
  if (!/^[a-z\d_]+$/.test(domain) || domain === OWN) return undefined;
  const { name, config_flow } = await manifestOf(hass, domain);
  return config_flow ? { kind: 'add', name, path: `/config/integrations/dashboard/add?domain=${domain}` } : undefined;
}

async function options(hass: Hass, entryId: string): Promise<Dialog | undefined> {
  const { config_entry: entry } = await ask<{ config_entry: Entry }>(hass, 'config_entries/get_single', {
    entry_id: entryId,
  });
  if (!entry.supports_options || entry.domain === OWN) return undefined;
  const { name } = await manifestOf(hass, entry.domain);
  const path = `/config/integrations/integration/${entry.domain}#config_entry=${encodeURIComponent(entryId)}`;
  return { kind: 'options', name: name === entry.title ? name : `${name}: ${entry.title}`, path, entryId };
}

async function repair(hass: Hass, domain: string, issueId: string): Promise<Dialog | undefined> {
  const { issues } = await ask<{ issues: Issue[] }>(hass, 'repairs/list_issues');
  const issue = issues.find((each) => each.domain === domain && each.issue_id === issueId);
  if (!issue) return undefined;
  const { translation_key: key, translation_placeholders: values } = issue;
  const target = { path: '/config/repairs', domain, issueId };
  if (key === 'config_entry_reauth') return { ...target, kind: 'sign_in', name: values?.name ?? '' };
  const { resources } = await ask<{ resources: Record<string, string> }>(hass, 'frontend/get_translations', {
    language: hass.locale.language,
    category: 'issues',
    integration: [domain],
  });
  const title = resources[`component.${domain}.issues.${key ?? issueId}.title`] ?? issueId;
  return { ...target, kind: 'repair', name: title.replace(/\{(\w+)\}/g, (whole, name) => values?.[name] ?? whole) };
}

/** Only looks. Nothing if there is no such dialog, and `malformed` if the text names none. */
export async function dialogNamed(hass: Hass, source: string): Promise<Dialog | 'malformed' | undefined> {
  let named: Record<string, unknown>;
  try {
    const parsed = JSON.parse(source);
    named = { ...(parsed.open ?? parsed) };
  } catch {
    return 'malformed';
  }
  const gone = () => undefined;
  if (typeof named.add === 'string') return adding(hass, named.add).catch(gone);
  if (typeof named.options === 'string') return options(hass, named.options).catch(gone);
  if (typeof named.repair !== 'string' || typeof named.domain !== 'string') return 'malformed';
  return repair(hass, named.domain, named.repair).catch(gone);
}
