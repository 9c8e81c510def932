import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import { shapeOf } from './bad-values.ts';
import { breakingChanges } from './breaking-changes.ts';
import { OPENAPI_FILE, openApiText } from './openapi.ts';
import { routeTable } from './route-table.ts';

const text = await openApiText();

test('the OpenAPI file is up to date', () => {
  expect(readFileSync(OPENAPI_FILE, 'utf8') === text, 'Run script/openapi').toBe(true);
});

test('it has every route but the sockets', async () => {
  const { paths } = JSON.parse(text);
  const listed = ({ method, url }) => paths[url.replace(/:(\w+)/g, '{$1}')]?.[method.toLowerCase()];
  expect((await routeTable()).filter((route) => !route.socket && !listed(route))).toEqual([]);
});

describe('the check for breaking changes', () => {
  const content = (fields) => ({ content: { 'application/json': { schema: shapeOf(z.object(fields)) } } });
  const api = (request, reply) => ({
    paths: { '/a': { post: { requestBody: content(request), responses: { 200: content(reply) } } } },
  });
  const [word, kinds] = [z.string(), z.enum(['x', 'y'])];

  test.each([
    [{ a: word }, {}, 'a is gone'],
    [{}, { a: word }, 'a is now required'],
    [{ a: word }, { a: z.int() }, 'a has another type'],
    [{ a: word.nullable() }, { a: word }, 'a has another type'],
    [{ a: z.array(word) }, { a: z.array(word.max(5)) }, 'a[] has a stricter maxLength'],
    [{ a: kinds }, { a: z.enum(['x']) }, 'a has a stricter choice of values'],
  ])('finds a request that is no longer taken (%#)', (before, after, finding) => {
    expect(breakingChanges(api(before, {}), api(after, {}))).toEqual([`POST /a request.body.${finding}`]);
  });

  test.each([
    [{ a: word }, {}, 'a is gone'],
    [{ a: word }, { a: word.optional() }, 'a may be absent'],
    [{ a: word }, { a: word.nullable() }, 'a has another type'],
    [{ a: kinds }, { a: z.enum(['x', 'z']) }, 'a has lost a value'],
  ])('finds a reply that promises less (%#)', (before, after, finding) => {
    expect(breakingChanges(api({}, before), api({}, after))).toEqual([`POST /a reply.${finding}`]);
  });

  test('finds a route that is gone', () => {
    expect(breakingChanges(api({}, {}), { paths: {} })).toEqual(['POST /a is gone']);
  });

  test('lets the API grow', () => {
    const before = api({ a: word.max(5), b: kinds }, { a: word.nullable(), b: kinds });
    const more = z.enum(['x', 'y', 'z']);
    const after = api({ a: word.nullish(), b: more, c: word.optional() }, { a: word, b: more, c: word });
    expect(breakingChanges(before, after)).toEqual([]);
  });
});
