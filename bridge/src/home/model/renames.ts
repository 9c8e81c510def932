import { type Config, isConfig } from './config.ts';

/** New entity ids by old ones. */
export type Renames = Map<string, string>;

const ACTION_KEY = /^(?:perform_action|action|service)$/;
/** An action keeps its name when the script or notifier of that name is renamed, and so does a file. */
const ID_IN_TEXT = /(?<![\w.]|(?:action|service)["']?: +["']?)[a-z_]\w*\.\w+(?!\w|\.(?:png|jpe?g|svg|ya?ml)\b)/gi;
const STATES_PATH = /\b(states\.)(\w+\.\w+)/g;

export function renamedText(text: string, renames: Renames): string {
  const renamed = (id: string) => renames.get(id.toLowerCase()) ?? id;
  return text.replace(ID_IN_TEXT, renamed).replace(STATES_PATH, (_, states, id) => states + renamed(id));
}

export function renamedConfig(config: Config, renames: Renames): Config {
  const walk = (value: unknown): unknown => {
    if (typeof value === 'string') return renamedText(value, renames);
    if (Array.isArray(value)) return value.map(walk);
    return isConfig(value) ? renamedConfig(value, renames) : value;
  };
  const entries = Object.entries(config).map(([key, value]) => [
    renamedText(key, renames),
    ACTION_KEY.test(key) && typeof value === 'string' ? value : walk(value),
  ]);
  return Object.fromEntries(entries);
}
