// Asks the model for JSON of a given shape. The caller checks the answer against it.
import { Refusal } from '../contract/refusal.ts';

interface Shape {
  type?: unknown;
  properties?: Record<string, Shape>;
  required?: string[];
  items?: Shape;
  [keyword: string]: unknown;
}

const SCALARS: unknown[] = ['string', 'number', 'integer', 'boolean'];
/** OpenAI refuses a strict schema with a keyword or a format that it does not know. */
const KEYWORDS = ['type', 'description', 'enum', 'minimum', 'maximum', 'minItems', 'maxItems'];

/** OpenAI's strict form, in which an optional field is one that may be null. Free-form values have none. */
function strictFormOf(shape: Shape | null): Shape | undefined {
  if (!shape || !Array.isArray(shape.required ?? [])) return undefined;
  const kept = Object.fromEntries(Object.entries(shape).filter(([keyword]) => KEYWORDS.includes(keyword)));
  if (SCALARS.includes(shape.type)) return kept;
  if (shape.type === 'array') {
    const items = shape.items && strictFormOf(shape.items);
    return items && { ...kept, items };
  }
  const fields = Object.entries(shape.properties ?? {});
  if (shape.type !== 'object' || fields.length === 0) return undefined;
  const properties = new Map<string, Shape>();
  for (const [name, field] of fields) {
    const strict = strictFormOf(field);
    if (!strict) return undefined;
    properties.set(name, shape.required?.includes(name) ? strict : { anyOf: [strict, { type: 'null' }] });
  }
  const required = [...properties.keys()];
  return { ...kept, properties: Object.fromEntries(properties), required, additionalProperties: false };
}

function withoutBlanks(value: unknown, shape: Shape | undefined): unknown {
  if (Array.isArray(value)) return value.map((item) => withoutBlanks(item, shape?.items));
  if (!shape?.properties || typeof value !== 'object' || value === null) return value;
  const given = Object.entries(value).filter(([name, field]) => field !== null || shape.required?.includes(name));
  return Object.fromEntries(given.map(([name, field]) => [name, withoutBlanks(field, shape.properties?.[name])]));
}

export function structureOf(schema: Shape) {
  const strict = strictFormOf(schema);
  return {
    strict: strict?.type === 'object' ? strict : undefined,
    instructions: `Answer with nothing but JSON that fits this schema: ${JSON.stringify(schema)}`,
    read(answer: string): unknown {
      try {
        return withoutBlanks(JSON.parse(answer.trim().replace(/^```(?:json)?|```$/gi, '')), schema);
      } catch {
        throw new Refusal(502, 'invalid_answer', "Codex's answer was not the structured data that was asked for.");
      }
    },
  };
}
