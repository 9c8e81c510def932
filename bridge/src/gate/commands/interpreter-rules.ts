import { afterOptions, byProgram, type Call, FOREIGN, operands, optionValue, type Rule } from './call.ts';
import type { FindingKind } from './findings.ts';

// Other languages are not parsed. These patterns find the plain ways of doing harm with a literal.
const LITERAL = String.raw`(["'\x60])(.{1,500}?)\1`;
const DELETES = new RegExp(
  String.raw`\b(?:rmtree|os\.remove|removedirs|(?:unlink|rmdir|rm)(?:Sync)?|rm_rf?|remove_tree|os\.(?:rename|replace)|shutil\.move|renameSync|truncate(?:Sync)?|File\.delete)[( ]\s{0,9}(?:(?:glob|Dir\.glob)[( ])?${LITERAL}`,
  'g',
);
const PATH_DELETES = /\bPath\((["'])([^"']{1,500})\1\)\.(?:unlink|rmdir)\(/g;
const WRITES = new RegExp(
  String.raw`\b(?:(?:write|append)File(?:Sync)?|createWriteStream|file_put_contents|File\.write|chmod(?:Sync)?|chown|makedirs|mkdir(?:Sync)?|to_csv|savefig|extractall)\(${LITERAL}`,
  'g',
);
const PATH_WRITES = /\bPath\((["'])([^"']{1,500})\1\)\.(?:write_\w{4,5}|touch|chmod|mkdir|rename)\(/g;
const COPIES_TO =
  /\b(?:shutil\.(?:copy\w{0,4}|move)|(?:copyFile|cp|rename|symlink)(?:Sync)?)\([^,()]{1,500}, ?(["'])([^"']{1,500})\1/g;
/** Perl's `open` and awk's `print`. */
const REDIRECTS_TO =
  /(?:\bopen\b[^;]{1,40}?["']>>?(?:["'], ?["'])?|\bprintf?\b[^;]{0,200}?>>? ?")( ?)(\/[^"']{1,500})/g;
const OPENS_TO_WRITE = /\bopen\((["'])([^"']{1,500})\1, ?(?:mode=)?["'](?:[wax]|rb?\+)/g;
const RUNS = new RegExp(
  String.raw`\b(?:system|popen|execSync|shell_exec|passthru|(?:child_process["']\)|cp)\.exec|subprocess\.\w{1,20})[( ]\s{0,9}${LITERAL}`,
  'g',
);
const RUNS_LIST = /\b(?:subprocess\.\w{1,20}|spawn(?:Sync)?|execFile(?:Sync)?)\(([^)]{1,500})/g;

/** A finding needs every one of its patterns. */
const SIGNS: [FindingKind, ...RegExp[]][] = [
  ['fork_bomb', /while\s{0,9}\(?(True|1)\)?\s{0,9}[:{]\s{0,20}(os\.)?fork\b|\bfork while\b|loop ?\{ ?fork/],
  ['privilege', /\bsete?uid\(0\)/],
  ['remote_shell', /socket|fsockopen|net\.connect/i, /dup2|pty\.spawn|\/bin\/(ba)?sh/],
  ['hidden_code', /(?<![.\w])(exec|eval)\(/, /b64decode|base64|fromhex|atob\(|urlopen|requests\.get|fetch\(/],
  [
    'outbound',
    /\b(requests|httpx|axios)\.(post|put|patch|delete)\(|smtplib|method["']?[:=] ?["'](POST|PUT|PATCH|DELETE)/,
  ],
];

function inspectCode(code: string, call: Call) {
  const literals = (pattern: RegExp) => [...code.matchAll(pattern)].map((match) => match[2] ?? '');
  if (code.startsWith(FOREIGN)) call.report('hidden_code');
  for (const [kind, ...patterns] of SIGNS) if (patterns.every((pattern) => pattern.test(code))) call.report(kind);
  [...literals(DELETES), ...literals(PATH_DELETES)].forEach(call.deletes);
  for (const path of [WRITES, PATH_WRITES, COPIES_TO, OPENS_TO_WRITE, REDIRECTS_TO].flatMap(literals))
    call.writes(path);
  for (const source of literals(RUNS)) call.runScript(source);
  for (const [, list = ''] of code.matchAll(RUNS_LIST)) {
    call.run([...list.matchAll(/["']([^"']*)["']/g)].map(([, word = '']) => word));
  }
}

export const INTERPRETER_RULES = byProgram<Rule>({
  'python node nodejs perl ruby php lua bun'(call) {
    const [file] = operands(call.args);
    if (call.args[0] === '-m') return call.run(call.args.slice(1));
    const inline = optionValue(call.args, /^(-[a-zA-Z]{0,3}[ceE]|-[pr]|--eval|--print)$/);
    return inspectCode(inline ?? (file && call.args[0] !== '-' ? (call.contentOf(file) ?? '') : call.stdin), call);
  },
  'awk gawk mawk': (call) => inspectCode(afterOptions(call.args, /^-[Fv]$/)[0] ?? '', call),
});
