import type { FindingKind } from './findings.ts';

// Values are strings in which private-use characters stand for what is known only at run time.
export const UNKNOWN = '\uE000';
/** Downloaded or decoded text. */
export const FOREIGN = '\uE001';
/** The name of some file, as a listing gives it. */
export const LISTED = '\uE002';

export const isOpen = (value: string) => value.includes(UNKNOWN) || value.includes(FOREIGN);

/** One program about to be run, and what a rule can say about it. */
export interface Call {
  program: string;
  args: string[];
  /** Empty when nothing is piped or redirected in. */
  stdin: string;
  report(kind: FindingKind): void;
  deletes(path: string): void;
  writes(path: string, content?: string): void;
  links(path: string, target: string): void;
  /** What an earlier part of the command put in this file. */
  contentOf(path: string): string | undefined;
  /** Each gives what is known of the output. */
  run(argv: string[]): string;
  runScript(source: string, args?: string[]): string;
}

/** May return what is known of the program's output. */
export type Rule = (call: Call) => unknown;

/** Keys are names of programs, separated by spaces. */
export const byProgram = <T>(table: Record<string, T>) =>
  new Map(Object.entries(table).flatMap(([names, value]) => names.split(' ').map((name) => [name, value] as const)));

export const has = (args: string[], pattern: RegExp) => args.some((arg) => pattern.test(arg));

/** The arguments that are neither options nor the values of the options in `valued`. */
export const operands = (args: string[], valued?: RegExp) =>
  args.filter((arg, index) => !arg.startsWith('-') && !valued?.test(args[index - 1] ?? ''));

/** The arguments from the first operand on. */
export function afterOptions(args: string[], valued?: RegExp): string[] {
  const start = args.findIndex((arg, index) => !arg.startsWith('-') && !valued?.test(args[index - 1] ?? ''));
  return start < 0 ? [] : args.slice(start);
}

export const optionValue = (args: string[], option: RegExp) =>
  args.find((_arg, index) => option.test(args[index - 1] ?? ''));

/** Every value of an option, be it written `-o path`, `-o/path` or `--option=path`. */
export const optionValues = (args: string[], option: RegExp) =>
  args.flatMap((arg, index) => {
    if (option.test(args[index - 1] ?? '')) return arg.startsWith('-') ? [] : [arg];
    const [, name = '', value = ''] = /^(--[\w-]+(?==)|-[a-zA-Z](?=[/.]))=?(.+)/s.exec(arg) ?? [];
    return option.test(name) ? [value] : [];
  });
