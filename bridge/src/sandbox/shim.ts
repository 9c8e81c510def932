import { constants } from 'node:os';
import { join } from 'node:path';
import { type Architecture, type Denial, seccompFilter } from './bpf.ts';

const { EPERM, ENOSYS } = constants.errno;

/** CLONE_NEWTIME, NEWNS, NEWCGROUP, NEWUTS, NEWIPC, NEWUSER, NEWPID and NEWNET. */
const asksForNamespace = { argument: 0, anyBitOf: 0x7e02_0080 };

const CALLS = {
  clone: { x64: 56, arm64: 220 },
  clone3: { x64: 435, arm64: 435 },
  setns: { x64: 308, arm64: 268 },
  unshare: { x64: 272, arm64: 97 },
};

/** In a namespace of its own a command could mount, and AppArmor's rules follow the paths that it then sees. */
export const NO_NEW_NAMESPACES: Denial[] = [
  { call: CALLS.unshare, errno: EPERM, when: asksForNamespace },
  { call: CALLS.clone, errno: EPERM, when: asksForNamespace },
  { call: CALLS.setns, errno: EPERM },
  // A filter cannot see its flags. On this error, programs use clone instead.
  { call: CALLS.clone3, errno: ENOSYS },
];

export interface GeneratedFile {
  path: string;
  content: string | Buffer;
  executable?: boolean;
}

const quoted = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

/**
 * Codex names the thread and the call to a model's command, which runs only with that call's clearance. A lone option
 * runs nothing, and if `--help` failed, Codex would use its own bubblewrap instead.
 */
const COMMAND_CHECK = `if [[ $CODEX_THREAD_ID$CODEX_TOOL_CALL_ID && $# -gt 1 && ! -e $cleared/command-\${CODEX_TOOL_CALL_ID//\\//_} ]]; then
  echo 'The Bridge did not clear this command.' >&2
  exit 126
fi`;

/**
 * The helper that reads files and applies patches is told of no call. It starts only while some call is cleared, which
 * also spares each turn Codex's search for a workspace's skills: a sandbox for every look, though the Bridge sends them.
 */
const HELPER_CHECK = `calls=("$cleared"/*)
if [[ \${!#} == --codex-run-as-fs-helper && ! -e $calls ]]; then
  echo 'The Bridge has cleared no call that reads files.' >&2
  exit 126
fi`;

/** That helper can write only while some patch is cleared. */
const PATCH_CHECK = `patches=("$cleared"/patch-*)
if [[ \${!#} == --codex-run-as-fs-helper && ! -e $patches ]]; then
  options=() locks=()
  for word; do
    [[ $word == -- ]] && break
    [[ \${#options[@]} -gt 1 && \${options[-2]} == --bind ]] && locks+=(--remount-ro "$word")
    options+=("$word")
  done
  set -- "\${options[@]}" "\${locks[@]}" "\${@:\${#options[@]}+1}"
fi`;

/** `folder` goes first on Codex's PATH, with a `bwrap` that adds the filter and asks for the gate's clearance. */
export function shimFiles(folder: string, bubblewrap: string, clearances: string): GeneratedFile[] {
  const filter = join(folder, 'commands.bpf');
  // -p makes bash take no code from the environment. {filter} picks a descriptor that Codex is not passing on.
  // Entering the AppArmor child scrubs the environment, TMPDIR included.
  const script = `#!/bin/bash -p
cleared=${quoted(clearances)}
${COMMAND_CHECK}
${HELPER_CHECK}
${PATCH_CHECK}
exec {filter}<${quoted(filter)} || exit
exec ${quoted(bubblewrap)} --add-seccomp-fd "$filter" \${TMPDIR:+--setenv TMPDIR "$TMPDIR"} "$@"
`;
  return [
    { path: filter, content: seccompFilter(NO_NEW_NAMESPACES, process.arch as Architecture) },
    { path: join(folder, 'bwrap'), content: script, executable: true },
  ];
}
