// What a client that was written for one OpenAPI document would trip over in another.
import type * as z from 'zod';

type Shape = z.core.JSONSchema.JSONSchema;
type Content = { content?: Record<string, { schema: Shape }> };
interface Operation {
  parameters?: { name: string; in: string; required?: boolean; schema: Shape }[];
  requestBody?: Content;
  responses: Record<string, Content>;
}
export interface OpenApi {
  paths: Record<string, Record<string, Operation>>;
}
/** A request may come to accept more, and a reply may come to promise more. */
type Side = 'request' | 'reply';

const UPPER_LIMITS = ['maximum', 'exclusiveMaximum', 'maxLength', 'maxItems'] as const;
const LOWER_LIMITS = ['minimum', 'exclusiveMinimum', 'minLength', 'minItems'] as const;

function branchesOf(shape: Shape): Shape[] {
  const branches = (shape.anyOf ?? shape.oneOf) as Shape[] | undefined;
  return branches?.flatMap(branchesOf) ?? [shape.type].flat().map((type) => ({ ...shape, ...(type && { type }) }));
}

const valuesOf = (shape: Shape) => shape.enum ?? ('const' in shape ? [shape.const] : undefined);
const isWithin = (inner: Shape, outer: Shape) =>
  !outer.type || inner.type === outer.type || (inner.type === 'integer' && outer.type === 'number');

function narrowings(before: Shape, after: Shape): string[] {
  const allowed = valuesOf(after);
  return [
    ...UPPER_LIMITS.filter((limit) => Number(after[limit] ?? Infinity) < Number(before[limit] ?? Infinity)),
    ...LOWER_LIMITS.filter((limit) => Number(after[limit] ?? -Infinity) > Number(before[limit] ?? -Infinity)),
    ...(after.pattern && after.pattern !== before.pattern ? ['pattern'] : []),
    ...(allowed && !valuesOf(before)?.every((value) => allowed.includes(value)) ? ['choice of values'] : []),
  ];
}

function compareBranch(side: Side, at: string, before: Shape, after: Shape): string[] {
  if (!(side === 'request' ? isWithin(before, after) : isWithin(after, before))) return [`${at} has another type`];
  const found: string[] = [];
  const [wasRequired, isRequired] = [new Set(before.required), new Set(after.required)];
  if (side === 'request') {
    found.push(...narrowings(before, after).map((what) => `${at} has a stricter ${what}`));
    found.push(...[...isRequired.difference(wasRequired)].map((name) => `${at}.${name} is now required`));
  } else if (valuesOf(before)?.some((value) => valuesOf(after)?.includes(value) === false)) {
    found.push(`${at} has lost a value`);
  }
  for (const [name, field] of Object.entries(before.properties ?? {})) {
    const next = after.properties?.[name];
    if (!next) found.push(`${at}.${name} is gone`);
    else if (side === 'reply' && wasRequired.has(name) && !isRequired.has(name))
      found.push(`${at}.${name} may be absent`);
    else found.push(...compare(side, `${at}.${name}`, field as Shape, next as Shape));
  }
  for (const inner of ['items', 'additionalProperties'] as const) {
    const [was, is] = [before[inner], after[inner]];
    if (typeof was === 'object' && typeof is === 'object')
      found.push(...compare(side, `${at}[]`, was as Shape, is as Shape));
  }
  return found;
}

/** Each old alternative is judged by the new one that is nearest to it. A reply may gain kinds, but not types. */
function compare(side: Side, at: string, before: Shape, after: Shape): string[] {
  const [old, current] = [branchesOf(before), branchesOf(after)];
  if (side === 'reply' && !current.every((next) => old.some((branch) => isWithin(next, branch)))) {
    return [`${at} has another type`];
  }
  return old.flatMap((branch) => {
    const alike = current.filter((next) => isWithin(branch, next) || isWithin(next, branch));
    const [nearest] = alike.map((next) => compareBranch(side, at, branch, next)).sort((a, b) => a.length - b.length);
    return nearest ?? (side === 'request' ? [`${at} has another type`] : []);
  });
}

const jsonOf = (holder?: Content) => holder?.content?.['application/json']?.schema;

function requestOf({ parameters = [], requestBody }: Operation): Shape {
  const query = parameters.filter((parameter) => parameter.in === 'query');
  const properties = Object.fromEntries(query.map(({ name, schema }) => [name, schema]));
  const required = query.filter((parameter) => parameter.required).map(({ name }) => name);
  const body = jsonOf(requestBody) ?? { type: 'null' };
  return { type: 'object', properties: { query: { type: 'object', properties, required }, body } };
}

export function breakingChanges(before: OpenApi, after: OpenApi): string[] {
  return Object.entries(before.paths).flatMap(([path, operations]) =>
    Object.entries(operations).flatMap(([method, old]) => {
      const name = `${method.toUpperCase()} ${path}`;
      const current = after.paths[path]?.[method];
      if (!current) return [`${name} is gone`];
      const replies = Object.entries(old.responses).flatMap(([status, reply]) =>
        compare('reply', `${name} reply`, jsonOf(reply) ?? {}, jsonOf(current.responses[status]) ?? {}),
      );
      return [...compare('request', `${name} request`, requestOf(old), requestOf(current)), ...replies];
    }),
  );
}
