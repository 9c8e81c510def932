// What is installed, and what could be. Home Assistant's own tools for models answer these.
import { Refusal } from '../../contract/refusal.ts';
import type { Home } from '../../link/home.ts';
import type { Args } from '../../link/wire/requests.ts';

/** Goes with each result that has an `open`, so that no other request pays for it. */
export const ABOUT_BUTTONS =
  'Setting up, signing in, options and repairs are for the person. Never ask for a password. To give them a button ' +
  'that opens the dialog, copy one "open" object into a fenced code block with the language open.';

const rowsOf = async (home: Home, name: Args<'model_tool'>['name'], args = {}) =>
  (await home.operation('model_tool', { name, args })).rows;

export async function discovered(home: Home) {
  const flows = await rowsOf(home, 'config__get_flows_in_progress');
  // One that belongs to an entry is a sign-in, which the entry's own row tells of.
  return flows
    .filter(({ entry_id }) => !entry_id)
    .map(({ domain, title, source }) => ({ domain, title, found_by: source, open: { add: domain } }));
}

export async function available(home: Home, query?: string) {
  if (!query?.trim()) throw new Refusal(400, 'invalid_arguments', 'Give a query: the name of a brand or a service.');
  const found = await rowsOf(home, 'config__search_integrations', { query });
  return found.map(({ domain, name }) => ({ domain, name, open: { add: domain } }));
}

export const apps = (home: Home) => rowsOf(home, 'hassio__get_apps');

export const system = (home: Home) => rowsOf(home, 'system_health__get_system_info');
