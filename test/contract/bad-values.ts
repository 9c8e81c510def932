// Walks a schema and spoils one place at a time, leaving the rest valid so that the spoilt part is what gets judged.
import { hash } from 'node:crypto';
import * as z from 'zod';

type Shape = z.core.JSONSchema.JSONSchema;
/** Valid values by field name, such as the ids of things that exist. */
export type Known = Record<string, unknown>;

export interface Spoilt {
  /** Where and how, as in `.timing.start: empty`. */
  label: string;
  value: unknown;
}

const SEED = process.env.SEED ?? '1';
/** How much of the merely odd input one seed tries. What is oversized or deep is always tried. */
const SHARE = Number(process.env.SHARE ?? 0.05);
const DEPTH = 20_000;
const nested = (depth: number) => `${'{"a":'.repeat(depth)}1${'}'.repeat(depth)}`;
/** `JSON.stringify` cannot write these, so `toJson` puts them in afterwards. */
const DEEP = {
  '<deep list>': '['.repeat(DEPTH) + ']'.repeat(DEPTH),
  '<deep object>': nested(DEPTH),
  '<deep enough>': nested(300),
};

const WRONG_TYPES = {
  null: null,
  true: true,
  number: 7,
  text: 'text',
  list: [[]],
  object: { a: {} },
  schema: { type: 'object', properties: { a: null }, required: 7 },
};
const NUMBERS = { zero: 0, negative: -1, fraction: 0.5, tiny: 5e-324, large: 2 ** 53 - 1, vast: 1e308 };
const TEXTS = {
  empty: '',
  blank: ' \t\r\n',
  nul: 'a\0b',
  'half a character': 'a\ud800',
  'byte order mark': '\ufeffa\u202e😀',
  lines: 'a\r\nb: c',
  parent: '../../a',
  dot: '.',
  quotes: `'"\`\\`,
  query: '" OR * NEAR(a) %_',
  pattern: '([{$&',
  template: '{{ a }} *a &a',
  prototype: '__proto__',
  inherited: 'constructor',
  digits: '9'.repeat(30),
  'no such day': '0000-02-30T25:61',
  'last day': '9999-12-31T23:59:59Z',
};

export const shapeOf = (schema: z.ZodType): Shape => z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });

export const toJson = (value: unknown) =>
  JSON.stringify(value).replace(/"(<deep \w+>)"/g, (_match, name: keyof typeof DEEP) => DEEP[name]);

const branchesOf = (shape: Shape) => (shape.anyOf ?? shape.oneOf ?? []) as Shape[];
const fieldsOf = (shape: Shape) => Object.entries(shape.properties ?? {}) as [string, Shape][];
const named = (values: object): Spoilt[] =>
  Object.entries(values).map(([label, value]) => ({ label: `: ${label}`, value }));

/** The least that the shape accepts. */
export function validValue(shape: Shape, known: Known, name = ''): unknown {
  const [branch] = branchesOf(shape);
  if (branch) return validValue(branch, known, name);
  if ('const' in shape || shape.enum) return shape.const ?? shape.enum?.[0];
  if (name in known) return known[name];
  switch ([shape.type].flat()[0]) {
    case 'object': {
      const needed = fieldsOf(shape).filter(([field]) => shape.required?.includes(field));
      return Object.fromEntries(needed.map(([field, inner]) => [field, validValue(inner, known, field)]));
    }
    case 'array':
      return Array(shape.minItems ?? 0).fill(validValue(shape.items as Shape, known));
    case 'integer':
    case 'number':
      return Math.max(1, shape.minimum ?? 1);
    case 'boolean':
      return false;
    default:
      return 'a';
  }
}

function* spoil(shape: Shape, known: Known, name = ''): Generator<Spoilt> {
  const branches = branchesOf(shape);
  for (const [index, branch] of branches.entries()) yield* within(`|${index}`, spoil(branch, known, name));
  if (branches.length > 0) return;
  const valid = validValue(shape, known, name);
  yield* named({ ...WRONG_TYPES, 'deep list': '<deep list>', 'deep object': '<deep object>', deep: '<deep enough>' });
  const type = [shape.type].flat()[0];
  if (type === 'integer' || type === 'number') {
    yield* named({ ...NUMBERS, 'at its limit': shape.maximum ?? 1, oversized: (shape.maximum ?? 1e300) + 1 });
  } else if (type === 'string') {
    const limit = shape.maxLength ?? 100_000;
    yield* named({ ...TEXTS, 'at its limit': 'é'.repeat(limit), oversized: 'a'.repeat(limit + 1) });
    yield* named({ 'deep text': '['.repeat(Math.min(limit, DEPTH)) });
    if (name in known) yield* within(' after a valid start', named(TEXTS), (text) => `${valid}${text}`);
  } else if (type === 'array') {
    const item = shape.items as Shape;
    const repeated = (count: number) => Array(count).fill(validValue(item, known));
    yield* named({ twice: repeated(2), oversized: repeated((shape.maxItems ?? 10_000) + 1) });
    yield* within('[0]', spoil(item, known), (value) => [value]);
  } else if (type === 'object') {
    yield* spoilFields(shape, known, valid as object);
  }
}

function* spoilFields(shape: Shape, known: Known, valid: object): Generator<Spoilt> {
  for (const [field, inner] of fieldsOf(shape)) {
    const variants = [...named({ missing: undefined }), ...spoil(inner, known, field)];
    yield* within(`.${field}`, variants, (value) => ({ ...valid, [field]: value }));
  }
  yield* within(' with a key', named(TEXTS), (key) => ({ ...valid, [String(key)]: 'a' }));
  const rest = shape.additionalProperties;
  if (typeof rest === 'object') yield* within('.*', spoil(rest, known), (value) => ({ ...valid, a: value }));
}

function* within(place: string, variants: Iterable<Spoilt>, wrap = (value: unknown) => value): Generator<Spoilt> {
  for (const { label, value } of variants) yield { label: place + label, value: wrap(value) };
}

/** The same seed and `subject` always give the same values. */
export function spoiltValues(subject: string, shape: Shape, known: Known): Spoilt[] {
  const drawn = (label: string) => hash('sha256', SEED + subject + label, 'buffer').readUInt16BE() / 2 ** 16 < SHARE;
  return [...spoil(shape, known)].filter(({ label }) => /: (oversized|deep)$/.test(label) || drawn(label));
}
