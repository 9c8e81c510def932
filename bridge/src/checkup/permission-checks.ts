import { chmodSync, existsSync, globSync, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Check, type Finding, fail, pass } from '../feature/check.ts';

const OTHERS = 0o077;
const NAMED_AT_MOST = 5;

const matching = (cwd: string, patterns: string[]) => globSync(patterns, { cwd }).map((name) => join(cwd, name));

/** Links are skipped: their own mode means nothing, and a fix must not follow one. */
function privacyOf(paths: string[], allWell: string): Finding {
  const loose = paths.flatMap((path) => {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    return stats && !stats.isSymbolicLink() && stats.mode & OTHERS ? [{ path, mode: stats.mode }] : [];
  });
  if (loose.length === 0) return pass(allWell);
  const named = loose.slice(0, NAMED_AT_MOST).map(({ path }) => path);
  if (loose.length > named.length) named.push(`${loose.length - named.length} more`);
  return {
    ...fail(`Other users have access to ${named.join(', ')}. Fix takes it away.`),
    fix() {
      for (const { path, mode } of loose) chmodSync(path, mode & 0o700);
    },
  };
}

function tokenStorage(data: string): Finding {
  const secrets = ['token', 'codex/auth.json'];
  for (const path of secrets.map((name) => join(data, name))) {
    if (lstatSync(path, { throwIfNoEntry: false })?.isFile() === false) {
      return fail(`${path} is not a regular file. Put the file itself there.`);
    }
  }
  const signIn = join(data, 'codex/auth.json');
  // Not JSON.parse, whose errors quote the text.
  if (existsSync(signIn) && /"OPENAI_API_KEY"\s*:\s*"[^"]/.test(readFileSync(signIn, 'utf8'))) {
    return fail(`${signIn} holds an API key. Sign out, then sign in with ChatGPT.`);
  }
  return privacyOf(matching(data, secrets), "Only the Bridge's user can read the token and the sign-in.");
}

export function permissionChecks(data: string): Check[] {
  const configuration = ['bridge.sqlite', 'codex', 'codex/config.toml', 'codex-{requirements,shim}/**'];
  return [
    {
      id: 'configuration_permissions',
      title: 'Configuration permissions',
      run: () =>
        readdirSync(data).length === 0
          ? pass('The data folder is empty. The first start makes it private.')
          : privacyOf([data, ...matching(data, configuration)], 'The data folder and the configuration are private.'),
    },
    { id: 'token_storage', title: 'Token storage', run: () => tokenStorage(data) },
    {
      id: 'file_permissions',
      title: 'File permissions',
      run: () => privacyOf(matching(data, ['*', '{audit,spool}/*']), 'Chats and the audit log are private.'),
    },
  ];
}
