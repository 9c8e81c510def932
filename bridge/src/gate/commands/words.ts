import type { ParsedScript, Word, WordPart } from 'unbash';
import { LISTED, UNKNOWN } from './call.ts';

/** Marks where an unquoted expansion breaks into fields. */
const BREAK = '\uE003';
const MAX_VALUE = 200_000;
const MAX_FIELDS = 1000;

export class TooComplex extends Error {}

export interface Expander {
  variable(name: string): string | undefined;
  /** Each judges the commands within, and gives what is known of their output. */
  substitute(script: ParsedScript | undefined): string;
  visitWithin(part: WordPart): void;
  /** Gives the name of a file with this content. */
  fileOf(content: string): string;
}

function expandPart(part: WordPart, shell: Expander, quoted: boolean): string {
  const split = (value: string) => (quoted ? value : value.replace(/\s+/g, BREAK));
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return part.value;
    case 'Glob':
      shell.visitWithin(part);
      return LISTED;
    case 'DoubleQuoted':
    case 'LocaleString':
      return expandParts(part.parts, shell);
    case 'SimpleExpansion':
      return split(shell.variable(part.text.slice(1)) ?? UNKNOWN);
    case 'ParameterExpansion': {
      shell.visitWithin(part);
      const { operation, prefix, parameter } = part;
      const value = prefix ? undefined : shell.variable(parameter);
      if (operation?.type === 'Default') return split(value ?? (operation.operand.value || UNKNOWN));
      const keepsPlace = !operation || operation.type === 'Remove' || value?.includes(LISTED);
      return split((keepsPlace ? value : undefined) ?? UNKNOWN);
    }
    case 'CommandExpansion':
      return split(shell.substitute(part.script).trim());
    case 'ProcessSubstitution':
      return shell.fileOf(shell.substitute(part.script));
    case 'BraceExpansion':
      shell.visitWithin(part);
      return /[$`]/.test(part.text) ? UNKNOWN : part.text;
    default:
      shell.visitWithin(part);
      return LISTED;
  }
}

export function expandParts(parts: readonly WordPart[], shell: Expander, quoted = true): string {
  let value = '';
  for (const part of parts) {
    value += expandPart(part, shell, quoted);
    if (value.length > MAX_VALUE) throw new TooComplex();
  }
  return value;
}

export function expandWord(word: Word, shell: Expander, quoted = true): string {
  const value = word.parts ? expandParts(word.parts, shell, quoted) : word.value;
  if (!word.text.startsWith('~')) return value;
  return value.replace(/^~[^/]*/, (tilde) => (tilde === '~' ? (shell.variable('HOME') ?? UNKNOWN) : `/home/${LISTED}`));
}

/** The arguments that a word becomes. */
export function fieldsOf(word: Word, shell: Expander): string[] {
  let fields = expandWord(word, shell, false).split(BREAK);
  if (fields.length > 1) fields = fields.filter(Boolean);
  for (const { type, text } of word.parts ?? []) {
    if (type !== 'BraceExpansion') continue;
    const choices = text.slice(1, -1).split(',');
    fields = fields.flatMap((field) => choices.map((choice) => field.replace(text, () => choice)));
    if (fields.length > MAX_FIELDS) throw new TooComplex();
  }
  return fields;
}
