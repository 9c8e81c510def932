import type { Uncommitted } from '../contract/changes.ts';
import { Refusal } from '../contract/refusal.ts';
import type { Connection } from './connection.ts';

const MAX_BYTES = 256 * 1024;
const MAX_UNTRACKED = 200;
const TIMEOUT_MS = 60_000;

// The sandbox is the boundary. Even so, every setting by which looking would run a repository's program is emptied.
const PREPARE = `
export GIT_OPTIONAL_LOCKS=0 GIT_NO_LAZY_FETCH=1 GIT_CONFIG_NOSYSTEM=1 GIT_DIR=.git GIT_WORK_TREE=.
count=0
while IFS= read -r -d '' key; do
  export "GIT_CONFIG_KEY_$count=$key" "GIT_CONFIG_VALUE_$count="
  count=$((count + 1))
done < <(git config --null --name-only --get-regexp '^(filter\\.|core\\.fsmonitor$)')
export GIT_CONFIG_COUNT=$count
`;
const DIFF = `base=$(git rev-parse --quiet --verify HEAD || git hash-object -t tree --stdin < /dev/null)
git -c core.quotePath=false -c core.hooksPath=/dev/null diff --no-color --no-ext-diff --no-textconv --ignore-submodules "$base" --`;
const UNTRACKED = 'git ls-files -z --others --exclude-standard --directory --no-empty-directory';

/** Asks git, inside Codex's read-only sandbox, how a repository differs from its last commit. */
export async function uncommittedIn(codex: Connection, cwd: string): Promise<Uncommitted> {
  async function run(script: string): Promise<string> {
    const { exitCode, stdout, stderr } = await codex.request('command/exec', {
      command: ['bash', '-c', PREPARE + script],
      cwd,
      permissionProfile: 'observe',
      timeoutMs: TIMEOUT_MS,
      outputBytesCap: MAX_BYTES,
    });
    if (exitCode === 0) return stdout;
    throw new Refusal(409, 'git_failed', `Git could not read this repository. ${stderr.trim().slice(0, 200)}`);
  }
  const [diff, names] = await Promise.all([run(DIFF), run(UNTRACKED)]);
  const untracked = names.split('\0').slice(0, -1);
  const truncated = Buffer.byteLength(diff) >= MAX_BYTES || untracked.length > MAX_UNTRACKED;
  return { repository: true, diff, untracked: untracked.slice(0, MAX_UNTRACKED), truncated };
}
