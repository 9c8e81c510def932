// Reads from the source every code that the Bridge, the integration or the panel can give.
import { SkipReason } from '../../bridge/src/contract/schedules.ts';
import { filesLike, found, read } from './pages.ts';

const WRITTEN_OUT = [
  /(?:Refusal|super)\(\s*\d+,\s*'(\w+)'/g,
  /\bcode: '([a-z_]+)',\s*(?:message|level|text)\b/g,
  /\bcode \?\? '(\w+)'/g,
  // A row of a table of refusals, by code or by status.
  /^ {2}([a-z_]+): \[\s*[45]\d\d,\s*['"`]/gm,
  /\[[45]\d\d, '([a-z_]+)',/g,
  /\bwarn\('([a-z_]+)',/g,
  /^ {2}(\w+_stripped):/gm,
  /(?:RefusalError|NoAnswerError|super\(\)\.__init__)\(\s*"([a-z_]+)",/g,
  /"code": "(\w+)"/g,
  /(?:_refuse|send_error)\([^,]+, "(\w+)"/g,
];
/** What a template can give, by its text without `$`. Any other is taken to end in a key of a table in its own file. */
const TEMPLATES: Record<string, string[]> = {
  'unknown_{kind}': ['unknown_area', 'unknown_floor', 'unknown_label'],
  '{feature}_disabled': ['mcp_disabled', 'local_mcp_disabled', 'stdio_mcp_disabled', 'browser_disabled'],
  '{kind}_{breach}': ['memory', 'machine_memory', 'tasks']
    .flatMap((breach) => [`command_${breach}`, `script_${breach}`])
    .concat('command_file_size'),
};
/** These only carry another code, or report success. */
const NO_ERROR = /^(refused|spoken_\w+|\w+_successful)$/;

function expand(template: string, source: string): string[] {
  const keys = found(source, /^ {2}(\w+):\s+['"`]/gm);
  const codes = TEMPLATES[template] ?? keys.map((key) => template.replace(/\{\w+\}$/, key));
  if (codes.length === 0) throw new Error(`List the codes that ${template} can give in TEMPLATES.`);
  return codes;
}

function codesIn(source: string): string[] {
  const constants = found(source, /Refusal\(\s*\d+,\s*([A-Z_]+),/g).flatMap((name) =>
    found(source, new RegExp(`const ${name} = '(\\w+)'`, 'g')),
  );
  const composed = found(source, /(?:Refusal\(\s*\d+,\s*|\bcode: )`([\w${}]+)`/g).flatMap((template) =>
    expand(template.replaceAll('$', ''), source),
  );
  return [...WRITTEN_OUT.flatMap((pattern) => found(source, pattern)), ...constants, ...composed];
}

export function errorCodes(): Set<string> {
  const sources = filesLike('{bridge,panel}/src/**/*.ts', 'integration/codex_bridge/**/*.py').filter(
    (path) => !/\.test\.ts$|\/generated\//.test(path),
  );
  const { config, exceptions, issues } = JSON.parse(read('integration/codex_bridge/translations/en.json'));
  const translated = Object.keys({ ...config.error, ...config.abort, ...exceptions, ...issues });
  return new Set([
    ...sources.flatMap((path) => codesIn(read(path))),
    ...translated.filter((key) => !NO_ERROR.test(key)),
    ...SkipReason.options,
  ]);
}
