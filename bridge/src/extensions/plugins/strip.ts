// What a plugin may not bring, because Codex would act on it outside the sandbox.
import type { Problem } from '../../contract/common.ts';

const REASONS = {
  mcp_stripped:
    'Its MCP servers were left out, because they would run outside the sandbox. Skills that need them will not work.',
  hooks_stripped: 'Its hooks were left out, because they would run outside the sandbox.',
  apps_stripped: 'Its connections to ChatGPT apps were left out. Skills that need them will not work.',
  settings_stripped: 'Its settings for Codex or Git were left out.',
  links_stripped: 'Links, nested repositories and files with unusable names were left out.',
};
export type Reason = keyof typeof REASONS;

const MAX_SETTINGS_LENGTH = 32_000;
const FILES: [RegExp, Reason][] = [
  [/(^|\/)\.?mcp\.json$/i, 'mcp_stripped'],
  [/^hooks\/|(^|\/)hooks\.json$/i, 'hooks_stripped'],
  [/(^|\/)\.app\.json$/i, 'apps_stripped'],
  [/(^|\/)\.(codex|git)(\/|$)/i, 'settings_stripped'],
];
const FIELDS: Record<string, Reason> = {
  mcpServers: 'mcp_stripped',
  mcp_servers: 'mcp_stripped',
  hooks: 'hooks_stripped',
  apps: 'apps_stripped',
};

export const isManifest = (path: string) => /^plugin\.json$|(^|\/)\.[\w-]+-plugin\/plugin\.json$/i.test(path);

/** A skill can ask for MCP servers in this file. */
export const isSkillSettings = (path: string) => /(^|\/)agents\/openai\.yaml$/i.test(path);

/** YAML can spell a key with escapes. A file that cannot be read is not given the benefit of the doubt. */
async function mayAskForServers(text: string | undefined): Promise<boolean> {
  if (text === undefined || text.length > MAX_SETTINGS_LENGTH) return true;
  const { parseDocument } = (await import('yaml')).default;
  try {
    const settings = parseDocument(text);
    return settings.errors.length > 0 || JSON.stringify(settings).includes('"dependencies":');
  } catch {
    return true;
  }
}

export async function reasonToStrip(path: string, text: string | undefined): Promise<Reason | undefined> {
  if (isSkillSettings(path) && (await mayAskForServers(text))) return 'mcp_stripped';
  return FILES.find(([pattern]) => pattern.test(path))?.[1];
}

export const reasonsInManifest = (manifest: object) =>
  Object.entries(FIELDS).flatMap(([field, reason]) => (field in manifest ? [reason] : []));

export const warningsOf = (reasons: Reason[]): Problem[] =>
  [...new Set(reasons)].sort().map((code) => ({ code, message: REASONS[code] }));

/** The installed manifest is written afresh, so no field that is unknown today can come through. */
export const cleanManifest = ({ name, version, description }: Record<'name' | 'version' | 'description', string>) =>
  `${JSON.stringify({ name, version, description }, null, 2)}\n`;
