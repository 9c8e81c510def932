// What the compiler cannot see: the codes that the integration gives, and the codes that nothing gives any more.
import { filesLike, found, read } from './pages.ts';

const IN_PYTHON = [
  /(?:RefusalError|NoAnswerError|super\(\)\.__init__)\(\s*"([a-z_]+)",/g,
  /"code": "(\w+)"/g,
  /(?:_refuse|send_error)\([^,]+, "(\w+)"/g,
];
/** These only carry another code, or report success. */
const NO_ERROR = /^(refused|spoken_\w+|\w+_successful)$/;

export function integrationCodes(): Set<string> {
  // The twin speaks only to the integration, which passes its failures on as `not_rehearsed`.
  const sources = filesLike('integration/codex_bridge/**/*.py')
    .filter((path) => !path.includes('codex_bridge/twin/'))
    .map(read);
  const { config, exceptions, issues } = JSON.parse(read('integration/codex_bridge/translations/en.json'));
  return new Set([
    ...sources.flatMap((source) => IN_PYTHON.flatMap((pattern) => found(source, pattern))),
    ...Object.keys({ ...config.error, ...config.abort, ...exceptions, ...issues }).filter((key) => !NO_ERROR.test(key)),
  ]);
}

/** Whether the Bridge or the panel writes a code, whole or as the parts of a template such as `host_${problem}`. */
export function writtenInTypeScript(): (code: string) => boolean {
  const source = filesLike('{bridge,panel}/src/**/*.ts')
    .filter((path) => !/\.test\.ts$|\/generated\/|\/error-codes\.ts$|\/strings\//.test(path))
    .map(read)
    .join('\n');
  const words = new Set([...found(source, /'(\w+)'/g), ...found(source, /^ +(\w+):\s+['"`[]/gm)]);
  const templates = found(source, /(?:Refusal\(\s*\d+,\s*|\bcode\b[^`\n]*)`([\w${}]+)`/g).map(
    (template) => new RegExp(`^${template.replace(/\$\{\w+\}/g, '(\\w+?)')}$`),
  );
  const isComposed = (code: string, template: RegExp) =>
    template
      .exec(code)
      ?.slice(1)
      .every((part) => words.has(part));
  return (code) => words.has(code) || templates.some((template) => isComposed(code, template));
}
