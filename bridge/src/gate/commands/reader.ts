import { posix } from 'node:path';
import type { Assignment, Command, ParsedScript, Redirection, SyntaxNode } from 'unbash';
import { forEachChild, parse } from 'unbash';
import { ARCHIVE_RULES } from './archive-rules.ts';
import { type Call, FOREIGN, isOpen, LISTED, operands, type Rule, UNKNOWN } from './call.ts';
import { FILE_RULES } from './file-rules.ts';
import type { Finding, FindingKind } from './findings.ts';
import { INTERPRETER_RULES } from './interpreter-rules.ts';
import { Links } from './links.ts';
import { NETWORK_RULES } from './network-rules.ts';
import { namedOutputs, OUTPUT_RULES } from './output-rules.ts';
import { locate, placeOf } from './places.ts';
import { onlyLooks } from './read-only.ts';
import { SYSTEM_RULES } from './system-rules.ts';
import { type Expander, expandParts, expandWord, fieldsOf, TooComplex } from './words.ts';
import { WRAPPER_RULES } from './wrapper-rules.ts';

const RULES = [OUTPUT_RULES, ARCHIVE_RULES, FILE_RULES, SYSTEM_RULES, NETWORK_RULES, WRAPPER_RULES, INTERPRETER_RULES];
const LIMITS = { characters: 100_000, depth: 120, steps: 50_000, milliseconds: 1000 };
/** Stands for the scratch folder, which is both HOME and TMPDIR. */
const SCRATCH = '/\uE004scratch';

export interface Reading {
  findings: Finding[];
  /** True when every part is on the read-only list. */
  onlyLooks: boolean;
}

/** Where a command runs. */
export interface Surroundings {
  /** What it may change freely. */
  ownFolders: string[];
  cwd: string;
  home: string;
  /** Sees every program that would run, for what matters only there. */
  rule?: Rule;
}

/** The sandbox has no /tmp of the machine's, so a habit of using it can harm nothing. */
const sandboxOf = (workspace: string) => ({ ownFolders: [workspace, SCRATCH, '/tmp'], cwd: '.', home: SCRATCH });

/** Works out what a shell command would do, without running any of it. A path stands for that workspace's sandbox. */
export function readCommand(source: string, where: string | Surroundings): Reading {
  const reader = new Reader(typeof where === 'string' ? sandboxOf(where) : where);
  try {
    if (source.length > LIMITS.characters) throw new TooComplex();
    reader.runScript(source, '');
  } catch (error) {
    if (!(error instanceof TooComplex || error instanceof RangeError)) throw error;
    reader.findings.push({ kind: 'unresolved', cause: 'too long or too deeply nested' });
  }
  return { findings: reader.findings, onlyLooks: reader.onlyLooks && reader.findings.length === 0 };
}

/** Walks a script in order, following the folder, variables and files as far as they can be known. */
class Reader implements Expander {
  readonly findings: Finding[] = [];
  onlyLooks = true;
  readonly #where: Surroundings;
  readonly #deadline = performance.now() + LIMITS.milliseconds;
  readonly #files = new Map<string, string>();
  readonly #links = new Links();
  readonly #functions = new Map<string, SyntaxNode>();
  readonly #running: string[] = [];
  #variables = new Map(Object.entries({ IFS: ' ', $: LISTED, RANDOM: LISTED }));
  #cwd: string;
  #depth = 0;
  #steps = 0;
  #forks = 0;

  constructor(where: Surroundings) {
    this.#where = where;
    this.#cwd = where.cwd;
    this.#variables.set('HOME', where.home);
    if (where.home === SCRATCH) this.#variables.set('TMPDIR', SCRATCH);
  }

  variable(name: string): string | undefined {
    return name === 'PWD' ? this.#cwd : this.#variables.get(name);
  }

  substitute(script: ParsedScript | undefined): string {
    if (script) return this.#inSubshell(() => this.#visit(script, ''));
    throw new TooComplex();
  }

  visitWithin(node: SyntaxNode, stdin = ''): string {
    // Arithmetic and some expansions evaluate the text of variables, which can run commands.
    if (/^(Arithmetic|Test|ParameterExpansion)/.test(node.type)) this.onlyLooks = false;
    const outputs: string[] = [];
    forEachChild(node, (child) => void outputs.push(this.#visit(child, stdin)));
    return outputs.filter(Boolean).join('\n');
  }

  fileOf(content: string): string {
    const path = `/dev/fd/${this.#steps}`;
    this.#files.set(path, content);
    return path;
  }

  runScript(source: string, stdin: string): string {
    if (source.length > LIMITS.characters) throw new TooComplex();
    return this.#visit(parse(source), stdin);
  }

  #report(kind: FindingKind, cause: string): void {
    this.findings.push({ kind, cause });
  }

  #inSubshell(work: () => string): string {
    const [cwd, variables] = [this.#cwd, new Map(this.#variables)];
    const output = work();
    [this.#cwd, this.#variables] = [cwd, variables];
    return output;
  }

  #bounded(work: () => string): string {
    const isSpent = ++this.#steps > LIMITS.steps || performance.now() > this.#deadline;
    if (isSpent || ++this.#depth > LIMITS.depth) throw new TooComplex();
    const output = work();
    this.#depth -= 1;
    return output;
  }

  /** Gives what is known of the node's output. */
  #visit(node: SyntaxNode, stdin: string): string {
    return this.#bounded(() => {
      const forks = Number(node.type === 'Pipeline' || (node.type === 'Statement' && node.background === true));
      this.#forks += forks;
      const output = this.#evaluate(node, stdin);
      this.#forks -= forks;
      return output;
    });
  }

  #evaluate(node: SyntaxNode, stdin: string): string {
    switch (node.type) {
      case 'Script':
        if (node.errors?.length) this.#report('unresolved', 'not valid shell syntax');
        return this.visitWithin(node, stdin);
      case 'CommandExpansion':
      case 'ProcessSubstitution':
        return this.substitute(node.script);
      case 'Command':
        return this.#redirected(node.redirects, stdin, (input) => this.#command(node, input));
      case 'Redirected':
        return this.#redirected(node.redirects, stdin, (input) => this.#visit(node.command, input));
      case 'Pipeline':
        return node.commands.reduce((input, stage) => this.#inSubshell(() => this.#visit(stage, input)), stdin);
      case 'Subshell':
        return this.#inSubshell(() => this.visitWithin(node, stdin));
      case 'Function':
        this.onlyLooks = false;
        this.#functions.set(node.name.value, node.body);
        this.#preview(node.name.value);
        return '';
      case 'For':
        this.onlyLooks &&= /^[a-z]+$/.test(node.name.value);
        return (node.wordlist?.flatMap((word) => fieldsOf(word, this)) ?? [UNKNOWN])
          .map((value) => {
            this.#variables.set(node.name.value, value);
            return this.#visit(node.body, stdin);
          })
          .join('\n');
      default:
        return this.visitWithin(node, stdin);
    }
  }

  #redirected(redirects: readonly Redirection[], stdin: string, work: (stdin: string) => string): string {
    let input = stdin;
    const targets: string[] = [];
    for (const redirect of redirects) {
      if (redirect.type === 'HereDoc') {
        input = redirect.body.parts ? expandParts(redirect.body.parts, this) : redirect.body.text;
        continue;
      }
      const target = redirect.target ? expandWord(redirect.target, this) : '';
      if (redirect.type === 'HereString') input = target;
      else if (this.#placeOf(target) === 'socket') this.#report('remote_shell', 'a redirection');
      else if (redirect.operator === '<') input = this.#contentOf(target) ?? UNKNOWN;
      else if (!(redirect.operator.endsWith('&') && /^(\d+|-)$/.test(target))) targets.push(target);
    }
    const output = work(input);
    for (const target of targets) this.#write(target, 'a redirection', output);
    return output;
  }

  #command({ name, prefix, args }: Command, stdin: string): string {
    const words = args.flatMap((arg) => (arg.type === 'Word' ? fieldsOf(arg, this) : this.#assign(arg)));
    const argv = name ? [...fieldsOf(name, this), ...words] : [];
    for (const part of prefix) if (part.type === 'Assignment') this.#assign(part);
    return this.#run(argv, stdin);
  }

  #assign({ name, value, append }: Assignment): string {
    this.onlyLooks = false;
    const words = value.type === 'Word' ? [value] : value.elements;
    const text =
      (append ? (this.variable(name) ?? UNKNOWN) : '') + words.map((word) => expandWord(word, this)).join(' ');
    this.#variables.set(name, text);
    return `${name}=${text}`;
  }

  #run([name, ...args]: string[], stdin: string): string {
    if (name === undefined) return '';
    if (this.#functions.has(name) && !this.#running.includes(name)) return this.#callFunction(name, args, stdin);
    if (this.#running.includes(name) && this.#forks > 0) this.#report('fork_bomb', 'a function that calls itself');
    return this.#runProgram([name, ...args], stdin);
  }

  #runProgram([name, ...args]: string[], stdin: string): string {
    if (name === undefined) return '';
    this.onlyLooks &&= onlyLooks(name, args);
    const program = posix.basename(name).replace(/^(python|mkfs)[.\d].*/, '$1');
    if (name.includes(FOREIGN)) this.#report('hidden_code', 'a computed command');
    else if (name !== '[' && (isOpen(program) || program.includes(LISTED)))
      this.#report('unresolved', 'a computed command');

    const written = name.includes('/') ? this.#contentOf(name) : undefined;
    const call = this.#callOf(program, args, stdin);
    if (written?.includes(FOREIGN)) this.#report('hidden_code', 'a downloaded file');
    else if (written && !/^#!(?!.*sh\b)/.test(written)) return call.runScript(written, [name, ...args]);

    namedOutputs(call);
    this.#where.rule?.(call);
    const outputs = [this.#builtIn(call), ...RULES.map((rules) => rules.get(program)?.(call))];
    return outputs.find((output) => typeof output === 'string') ?? (stdin.includes(FOREIGN) ? FOREIGN : UNKNOWN);
  }

  /** Commands that read or change the shell's own state. */
  #builtIn({ program, args, stdin }: Call): string | undefined {
    switch (program) {
      case 'cd':
      case 'pushd':
        this.#cwd =
          args[0] === '-'
            ? (this.variable('OLDPWD') ?? UNKNOWN)
            : this.#leaveFor(operands(args)[0] ?? this.#where.home);
        return '';
      case 'read':
        for (const name of operands(args)) this.#variables.set(name, stdin.trim().split('\n')[0] || UNKNOWN);
        return '';
      case 'eval':
        return this.#runComputed(args.join(' '), program, stdin);
      case 'pwd':
        return this.#cwd;
      case 'mktemp':
        return `${SCRATCH}/${this.#steps}`;
      default:
        return undefined;
    }
  }

  #leaveFor(folder: string): string {
    this.#variables.set('OLDPWD', this.#cwd);
    return locate(folder, this.#cwd);
  }

  /** Judges a function where it is defined, in case its call cannot be followed. Its variables may be set later. */
  #preview(name: string): void {
    const before = this.findings.length;
    this.#inSubshell(() => this.#callFunction(name, [LISTED, LISTED, LISTED], ''));
    this.findings.push(...this.findings.splice(before).filter(({ kind }) => kind !== 'unresolved'));
  }

  #callFunction(name: string, args: string[], stdin: string): string {
    const body = this.#functions.get(name);
    const forks = this.#forks;
    this.#forks = 0;
    this.#running.push(name);
    this.#setArguments([name, ...args]);
    const output = body ? this.#visit(body, stdin) : '';
    this.#running.pop();
    this.#forks = forks;
    return output;
  }

  #setArguments(argv: string[]): void {
    for (const [index, value] of argv.entries()) this.#variables.set(String(index), value);
    for (const all of ['@', '*']) this.#variables.set(all, argv.slice(1).join(' '));
  }

  #runComputed(source: string, program: string, stdin: string): string {
    if (source.includes(FOREIGN)) this.#report('hidden_code', program);
    return this.runScript(source, stdin);
  }

  #callOf(program: string, args: string[], stdin: string): Call {
    return {
      program,
      args,
      stdin,
      report: (kind) => this.#report(kind, program),
      deletes: (path) => this.#delete(path, program),
      writes: (path, content) => this.#write(path, program, content),
      links: (path, target) => this.#link(path, target, program),
      contentOf: (path) => this.#contentOf(path),
      run: (argv) => this.#bounded(() => this.#runProgram(argv, stdin)),
      runScript: (source, argv = []) =>
        this.#inSubshell(() => {
          this.#setArguments(argv);
          return this.#runComputed(source, program, source === stdin ? '' : stdin);
        }),
    };
  }

  #placeOf(path: string) {
    return placeOf(this.#links.follow(locate(path, this.#cwd)), this.#where.ownFolders);
  }

  #contentOf(path: string): string | undefined {
    return this.#files.get(locate(path, this.#cwd));
  }

  #link(path: string, target: string, cause: string): void {
    this.#links.remove(locate(path, this.#cwd));
    this.#write(path, cause);
    this.#links.add(locate(path, this.#cwd), target);
  }

  #delete(path: string, cause: string): void {
    // Deleting a link leaves its target alone.
    this.#links.remove(locate(path, this.#cwd));
    const place = this.#placeOf(path);
    if (place === 'root') this.#report('wipe', cause);
    else if (place === 'disk') this.#report('format', cause);
    else if (place === 'unknown') this.#report('unresolved', `the target of ${cause}`);
    else if (place !== 'own') this.#report('delete_outside', cause);
  }

  #write(path: string, cause: string, content?: string): void {
    const place = this.#placeOf(path);
    if (place === 'stream') return;
    this.onlyLooks = false;
    if (content !== undefined) this.#files.set(locate(path, this.#cwd), content);
    if (place === 'disk') this.#report('format', cause);
    else if (place === 'root' || place === 'outside') this.#report('system_change', cause);
  }
}
