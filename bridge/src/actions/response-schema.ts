import * as z from 'zod';
import { structureOf } from '../codex/structure.ts';
import { Refusal } from '../contract/refusal.ts';

type JsonSchema = Record<string, unknown>;

const MAX_LENGTH = 20_000;
const KINDS = ['type', 'enum', 'const', 'anyOf', 'oneOf', 'allOf', '$ref'];

const isRecord = (value: unknown): value is JsonSchema => typeof value === 'object' && value !== null;

/** JSON Schema lets these slips pass, and would then check less than its author meant. */
function checkSlips(schema: unknown, name: string): void {
  if (!isRecord(schema) || !KINDS.some((kind) => kind in schema)) throw new Error(`Give ${name} a type`);
  const { properties = {}, required = [], items } = schema;
  if (!isRecord(properties) || Array.isArray(properties)) throw new Error('Give each of the properties a name');
  if (!Array.isArray(required)) throw new Error('required must be a list of names, beside properties');
  const unknown = required.find((field) => !Object.hasOwn(properties, field));
  if (unknown !== undefined) throw new Error(`${unknown} is required, but is not among the properties`);
  for (const [field, shape] of Object.entries(properties)) checkSlips(shape, field);
  if (items !== undefined) checkSlips(items, `the items of ${name}`);
}

function validatorOf(schema: JsonSchema): z.ZodType {
  try {
    if (JSON.stringify(schema).length > MAX_LENGTH) throw new Error(`It is over ${MAX_LENGTH} characters long`);
    checkSlips(schema, 'the answer');
    return z.fromJSONSchema(schema);
  } catch (cause) {
    const reason = (cause as Error).message.slice(0, 200);
    throw new Refusal(400, 'invalid_schema', `The response schema is not a usable JSON Schema. ${reason}.`);
  }
}

/** How to ask for an answer that fits `schema`, and how to read one. Codex itself checks nothing. */
export function responseSchemaOf(schema: JsonSchema) {
  const validator = validatorOf(schema);
  const structure = structureOf(schema);
  return {
    ...structure,
    read(answer: string): unknown {
      const { data, error } = validator.safeParse(structure.read(answer));
      if (!error) return data;
      // This ends up in Home Assistant's log, so it quotes nothing of the answer.
      const [field] = error.issues[0]?.path ?? [];
      const known = isRecord(schema.properties) && field !== undefined && Object.hasOwn(schema.properties, field);
      const where = known ? ` at ${String(field)}` : '';
      throw new Refusal(502, 'invalid_answer', `Codex's answer does not fit the response schema${where}.`);
    },
  };
}
