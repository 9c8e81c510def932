// Fails if a file that git holds, or would add, is runtime state or has a key or token in it. It never prints one.
import { execFileSync } from 'node:child_process';
import { lstatSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { TOKEN_FORMS } from '../bridge/src/secrets/redact.ts';

const STATE_FOLDERS = /(^|\/)(\.state|\.tools|\.storage|\.codex|node_modules|dist|__pycache__)\//;
const STATE_NAMES = /(^|\/)(token|auth\.json|mcp-servers\.json|secrets\.yaml|options\.json|\.env(\..+)?|id_[a-z\d]+)$/;
const STATE_ENDINGS = /\.(sqlite|db)([.-][\w-]+)?$|\.(log|jsonl|pem|key|p12|har|heapsnapshot)$/;
/** It has the first line of a private key, and no key. */
const EXEMPT = 'bridge/src/secrets/redact.test.ts';

function findingsIn(path: string): string[] {
  if ([STATE_FOLDERS, STATE_NAMES, STATE_ENDINGS].some((rule) => rule.test(path))) return [`${path}: runtime state`];
  if (path === EXEMPT || !lstatSync(path, { throwIfNoEntry: false })?.isFile()) return [];
  const bytes = readFileSync(path);
  const text = (path.endsWith('.gz') ? gunzipSync(bytes) : bytes).toString('latin1');
  return TOKEN_FORMS.flatMap((form) => [...text.matchAll(form)]).map(
    ({ index }) => `${path}:${text.slice(0, index).split('\n').length}: a key or token`,
  );
}

const listing = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
const paths = execFileSync('git', listing, { encoding: 'utf8' }).split('\0').filter(Boolean);
const findings = paths.flatMap(findingsIn);
console.log(findings.join('\n') || `No secret or runtime state in ${paths.length} files.`);
process.exitCode = findings.length > 0 ? 1 : 0;
