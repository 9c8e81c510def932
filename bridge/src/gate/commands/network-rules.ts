import {
  afterOptions,
  byProgram,
  type Call,
  FOREIGN,
  has,
  isOpen,
  LISTED,
  operands,
  optionValue,
  optionValues,
  type Rule,
} from './call.ts';

const CHANGING_METHOD = /^(-[a-zA-Z]*X|--request=|--method=)?(POST|PUT|PATCH|DELETE)$/i;
const CURL_BODY = /^(-[sSfLkiv]*[dFT]|--(data|form|json|upload-file))/;

function download({ args, program, report, writes }: Call) {
  const isCurl = program === 'curl';
  if (has(args, CHANGING_METHOD) || has(args, isCurl ? CURL_BODY : /^--(post|body)-/)) report('outbound');
  // Computed text in an address carries data out as well as a body does.
  if (args.some((arg) => arg.includes('://') && isOpen(arg))) report('outbound');
  const named = optionValue(args, isCurl ? /^(-[a-zA-Z]*o|--output)$/ : /^(-[a-z]*O|--output-document)$/);
  const keepsName = !isCurl || has(args, /^-[a-zA-Z]*O$/);
  const target =
    named ??
    (keepsName
      ? args
          .find((arg) => arg.includes('://'))
          ?.split('/')
          .at(-1)
      : undefined);
  if (target) writes(target, FOREIGN);
  return FOREIGN;
}

const sendsWith =
  (verbs: RegExp): Rule =>
  ({ args, report }) => {
    if (has(operands(args).slice(0, 3), verbs) || has(args, CHANGING_METHOD)) report('outbound');
  };

export const NETWORK_RULES = byProgram<Rule>({
  'curl wget http https': download,
  'ssh scp sftp ftp lftp telnet sshpass mail mailx sendmail msmtp mutt swaks mosquitto_pub ngrok cloudflared': ({
    report,
  }) => report('outbound'),
  'nc ncat netcat socat'({ args, report }) {
    if (has(args, /^(-[a-z]*[ec]$|--(sh-)?exec|exec:|system:)/i)) report('remote_shell');
    else report(has(args, /^-[a-z]*z/) ? 'scanner' : 'outbound');
    return FOREIGN;
  },
  rsync({ args, report, writes, deletes }) {
    const paths = operands(args, /^(-e|--exclude|--include)$/);
    if (has(paths, /^[^/]+:/)) return report('outbound');
    writes(paths.pop() ?? '.');
    if (args.includes('--remove-source-files')) paths.forEach(deletes);
  },
  // A name to look up carries data out, too.
  'dig nslookup host ping'({ args, report }) {
    if (args.some(isOpen)) report('outbound');
  },
  openssl: sendsWith(/^s_(client|server)$/),
  git({ args, report, writes, deletes }) {
    const [verb = '', ...rest] = afterOptions(args, /^(-[Cc]|--work-tree|--git-dir)$/);
    const [tree = '.'] = optionValues(args.slice(0, args.indexOf(verb)), /^(-C|--work-tree|--git-dir)$/);
    if (/^(push|send-email|send-pack)$/.test(verb)) report('outbound');
    if (/^(clean|reset|rm|restore)$/.test(verb)) deletes(tree);
    if (/^(checkout|switch|stash|apply|am|pull|merge|rebase|revert|commit|mv|gc|filter-branch)$/.test(verb))
      writes(tree);
    if (/^(clone|init|worktree)$/.test(verb))
      writes(operands(rest, /^(-b|--branch|--depth)$/)[verb === 'init' ? 0 : 1] ?? tree);
    if (/^(archive|format-patch)$/.test(verb)) for (const path of optionValues(rest, /^-o$/)) writes(path);
    if (verb === 'config' && rest.includes('--system') && operands(rest).length > 1) report('system_change');
    if (verb === 'rev-parse') return '.';
    return /^(ls-files|diff)$/.test(verb) ? LISTED : undefined;
  },
  'npm pnpm yarn cargo poetry uv twine gem': sendsWith(/^(publish|unpublish|deprecate|upload|yank|push)$/),
  'gh glab': sendsWith(/^(create|delete|merge|close|comment|edit|upload|review|set|run|fork)$/),
  'aws gcloud gsutil az rclone kubectl terraform helm': sendsWith(
    /^(cp|mv|rm|rb|sync|copy|purge|apply|destroy|deploy|install|(delete|create|put|terminate)(-.*)?)$/,
  ),
  'docker podman': sendsWith(/^push$/),
});
