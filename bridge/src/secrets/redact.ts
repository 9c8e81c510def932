import { compiled, kindOf, rules } from './rules.ts';

export const MASK = '[redacted]';

type Span = [start: number, end: number];

/** Keys and tokens that are known by their form alone, wherever they stand. */
export const TOKEN_FORMS = rules.tokens.map(({ pattern }) => compiled(pattern, 'g'));

const FORMS = [...TOKEN_FORMS, ...rules.forms.map((form) => compiled(form.pattern, form.exactCase ? 'g' : 'gi'))];
const ASSIGNMENT = compiled(rules.assignment, 'g');
const SPOKEN = compiled(rules.spoken, 'gi');
const ERROR_AFTER_CODE = compiled(rules.errorAfterCode, 'iy');
const PASSWORDS = rules.values.password.map((pattern) => compiled(pattern, 'iy'));
const CODES = rules.values.code.map((pattern) => compiled(pattern, 'iy'));
const KEYS = rules.values.key.map((pattern) => compiled(pattern, 'iy'));
/** Places are left to the integration: a command or a note that names one holds no credential. */
const VALUES: Record<string, RegExp[]> = { password: PASSWORDS, token: PASSWORDS, key: KEYS, pin: CODES, code: CODES };

/** The first group stays, and the rest is masked. */
const secretOf = ({ 0: whole, 1: lead = '', index }: RegExpExecArray): Span => [
  index + lead.length,
  index + whole.length,
];

function matchAt(pattern: RegExp, text: string, start: number): RegExpExecArray | null {
  pattern.lastIndex = start;
  return pattern.exec(text);
}

function valueAt(text: string, start: number, kind: string): Span | undefined {
  for (const pattern of VALUES[kind] ?? []) {
    const found = matchAt(pattern, text, start);
    if (!found) continue;
    const span = secretOf(found);
    return kind === 'code' && matchAt(ERROR_AFTER_CODE, text, span[1]) ? undefined : span;
  }
  return undefined;
}

function* spansIn(text: string): Generator<Span> {
  for (const form of FORMS) for (const found of text.matchAll(form)) yield secretOf(found);
  let done = 0;
  for (const { 0: whole, 1: name = '', 3: verb, index } of text.matchAll(ASSIGNMENT)) {
    const start = index + whole.length;
    const span = start < done ? undefined : valueAt(text, start, kindOf(name));
    // "The password is wrong" gives nothing away.
    if (!span || (verb && span[0] === start && !/\d/.test(text.slice(...span)))) continue;
    done = span[1];
    yield span;
  }
  for (const { 0: whole, index } of text.matchAll(SPOKEN)) {
    const span = valueAt(text, index + whole.length, 'pin');
    if (span) yield span;
  }
}

/** Masks the credentials that it recognises. No filter knows every secret. */
export function redact(text: string): string {
  let [masked, done] = ['', 0];
  for (const [start, end] of [...spansIn(text)].sort(([a], [b]) => a - b)) {
    if (start >= done) masked += text.slice(done, start) + MASK;
    done = Math.max(done, end);
  }
  return masked + text.slice(done);
}

export const hasCredential = (text: string): boolean => !spansIn(text).next().done;
