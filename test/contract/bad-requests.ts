// Turns a route's schemas into requests that each have one thing wrong.
import { type Known, shapeOf, spoiltValues, toJson, validValue } from './bad-values.ts';
import type { Route } from './route-table.ts';

const PARTS = ['params', 'querystring', 'body'] as const;
type Parts = Partial<Record<(typeof PARTS)[number], unknown>>;

const BROKEN_BODIES = {
  'cut short': '{"a":',
  'not JSON': '\0<a>',
  'a prototype': '{"__proto__":{"a":1}}',
  'deep and open': '['.repeat(100_000),
};

export interface BadRequest {
  label: string;
  path: string;
  body: string | undefined;
  /** False if the schema accepts it, which leaves the verdict to the handler. */
  invalid: boolean;
}

const asText = (value: unknown) => (typeof value === 'string' ? value : toJson(value ?? null)).toWellFormed();
const textsOf = (fields: unknown = {}) =>
  Object.fromEntries(
    Object.entries(fields as object)
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => [name, asText(value)]),
  );

function requestOf({ url, schema }: Route, label: string, parts: Parts): BadRequest {
  const [params, querystring] = [textsOf(parts.params), textsOf(parts.querystring)];
  const body = parts.body === undefined ? undefined : toJson(parts.body);
  const sent = { params, querystring, body: body && JSON.parse(body) };
  const path = url.replace(/:(\w+)/g, (_match, name) => encodeURIComponent(params[name] ?? 'missing'));
  const invalid = PARTS.some((part) => schema[part]?.safeParse(sent[part] ?? null).success === false);
  return { label, path: `${path}?${new URLSearchParams(querystring)}`, body, invalid };
}

function validParts({ schema }: Route, known: Known): Parts {
  return Object.fromEntries(PARTS.map((part) => [part, schema[part] && validValue(shapeOf(schema[part]), known)]));
}

export const validRequest = (route: Route, known: Known) => requestOf(route, 'valid', validParts(route, known));

export function badRequests(route: Route, known: Known): BadRequest[] {
  const valid = validParts(route, known);
  const spoilt = PARTS.flatMap((part) => {
    const schema = route.schema[part];
    return (schema ? spoiltValues(route.name + part, shapeOf(schema), known) : [])
      .filter(({ label }) => part === 'body' || fitsInUrl(part, label))
      .map(({ label, value }) => requestOf(route, part + label, { ...valid, [part]: value }));
  });
  const broken = Object.entries(route.method === 'GET' ? {} : BROKEN_BODIES);
  return [...spoilt, ...broken.map(([label, body]) => ({ ...validRequest(route, known), label, body, invalid: true }))];
}

/** A URL has only named texts, and a path with an empty or dotted part is another route's. */
const fitsInUrl = (part: string, label: string) =>
  part === 'params' ? /^\.(?!.*: (empty|dot|missing)$)/.test(label) : /^(\.| with a key)/.test(label);
