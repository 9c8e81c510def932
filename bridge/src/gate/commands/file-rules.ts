import { posix } from 'node:path';
import {
  afterOptions,
  byProgram,
  type Call,
  FOREIGN,
  has,
  isOpen,
  LISTED,
  operands,
  optionValues,
  type Rule,
} from './call.ts';

const eachOperand =
  (effect: 'deletes' | 'writes', valued?: RegExp): Rule =>
  (call) => {
    for (const path of operands(call.args, valued)) call[effect](path);
  };

function copy({ args, program, writes, deletes, links }: Call) {
  const paths = operands(args, /^(-[tmogS]|--exclude)$/);
  const target = optionValues(args, /^(-t|--target-directory)$/)[0] ?? (paths.length > 1 ? paths.pop() : undefined);
  if (program === 'ln' || program === 'link') {
    const place = target ?? '.';
    const isFolder = paths.length > 1 || /(^\.|\/)$/.test(place);
    for (const path of paths) links(isFolder ? `${place}/${posix.basename(path)}` : place, path);
  } else if (target ?? paths[0]) writes(target ?? paths[0] ?? '.');
  if (program === 'mv') for (const path of paths.filter((source) => !isOpen(source))) deletes(path);
}

function find({ args, deletes, run }: Call) {
  const start = args.findIndex((arg) => /^(-[a-z]|[(!])/.test(arg));
  const roots = operands(start < 0 ? args : args.slice(0, start));
  const found = (roots.length > 0 ? roots : ['.']).map((root) => `${root}/${LISTED}`);
  if (args.includes('-delete')) found.forEach(deletes);
  args.forEach((arg, index) => {
    if (!/^-(exec|ok)(dir)?$/.test(arg)) return;
    const rest = args.slice(index + 1);
    const end = rest.findIndex((word) => word === ';' || word === '+');
    const argv = end < 0 ? rest : rest.slice(0, end);
    for (const path of found) run(argv.map((word) => word.replaceAll('{}', path)));
  });
  return found.join('\n');
}

function changeMode({ args, report, writes }: Call) {
  const [mode = '', ...paths] = operands(args);
  if (/^([ugoa]*[+=][rwx]*s|0?[2-7][0-7]{3}$)/.test(mode)) report('privilege');
  for (const path of paths) writes(path);
}

const decoder =
  (decodes: RegExp): Rule =>
  ({ args }) =>
    has(args, decodes) ? FOREIGN : undefined;

/** What programs do to files, and what is known of their output. */
export const FILE_RULES = byProgram<Rule>({
  'rm rmdir unlink rimraf trash trash-put srm wipe': eachOperand('deletes'),
  'shred truncate'({ args, deletes }) {
    // These destroy what a link points to, as a path with a final slash does.
    for (const path of operands(args, /^-[snr]$/)) deletes(`${path}/`);
  },
  'touch mkdir': eachOperand('writes', /^-[rdtm]$/),
  'cp mv ln link install': copy,
  'chmod chown chgrp chattr': changeMode,
  find,
  tee({ args, stdin, writes }) {
    for (const path of operands(args)) writes(path, stdin);
    return stdin;
  },
  dd({ args, writes }) {
    for (const arg of args) if (arg.startsWith('of=')) writes(arg.slice(3));
  },
  sed({ args, writes }) {
    for (const arg of args) {
      const saved = /(?:^|[;\d$/])w (\/\S+)$/.exec(arg)?.[1];
      if (saved) writes(saved);
    }
    if (!has(args, /^(-[Enrsz]*i|--in-place)/)) return;
    for (const path of operands(args, /^-[ef]$/).slice(has(args, /^-[ef]$/) ? 0 : 1)) writes(path);
  },
  sqlite3({ args, stdin, writes }) {
    const [database, ...statements] = operands(args, /^-(cmd|separator|init)$/);
    const changes = /\b(drop|alter) (table|index|view)|\bdelete from|\b(insert|replace) into|\bupdate \S+ set\b/i;
    if (database && has([...statements, stdin], changes)) writes(database);
    const saves = /(?:\.(?:output|once|backup|save)|vacuum into) ['"]?([^\s'";]+)/gi;
    for (const [, path = ''] of [...statements, stdin].join('\n').matchAll(saves)) writes(path);
  },
  echo: ({ args }) => afterOptions(args).join(' '),
  printf({ args: [format = '', ...values] }) {
    if (/\\(x[\da-f]{2}|[0-7]{3})/i.test(format)) return FOREIGN;
    return format.replace(/%[sbd]/g, () => values.shift() ?? '').replaceAll('\\n', '\n');
  },
  cat: ({ args: [path], stdin, contentOf }) => (path ? contentOf(path) : stdin || undefined),
  'sort uniq head tail': ({ stdin }) => stdin || undefined,
  'grep rg'({ args, stdin }) {
    if (stdin || !has(args, /^(-[a-zA-Z]*l[a-zA-Z]*|--files.*)$/)) return stdin || undefined;
    return `${operands(args)[1] ?? '.'}/${LISTED}`;
  },
  ls: ({ args }) => `${operands(args)[0] ?? '.'}/${LISTED}`,
  'basename date seq': () => LISTED,
  'dirname realpath readlink': ({ args }) => operands(args)[0],
  which: ({ args }) => operands(args)[0],
  'base64 base32 basenc openssl': decoder(/^(-[a-z]?[dD][a-z]?|--decode)$/),
  xxd: decoder(/^-r/),
  'rev gunzip zcat uudecode': () => FOREIGN,
});
