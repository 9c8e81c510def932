// The routes as types, from which the panel's client is derived. Run as a program, it rewrites the file.
import { globSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { type Route, routeTable } from './route-table.ts';

export const ROUTE_TYPES_FILE = join(import.meta.dirname, '../../panel/src/data/bridge-routes.ts');

const CONTRACT = join(import.meta.dirname, '../../bridge/src/contract');
/** Home Assistant forwards nothing else for the panel. */
const PREFIX = '/v1/';

const HEAD = `// Written by script/openapi from the Bridge's routes. Do not edit.
// biome-ignore-all format: with one line for each route, a diff names the routes that changed.
import type { input, output } from 'zod';
import type * as contract from './contract.ts';

export interface BridgeRoutes {`;

type Names = Map<unknown, string>;

/** A schema with two names goes by the first in the alphabet. */
async function contractNames(): Promise<Names> {
  const files = globSync('*.ts', { cwd: CONTRACT, exclude: ['*.test.ts'] });
  const modules = await Promise.all(files.map((file) => import(join(CONTRACT, file))));
  const exported = modules.flatMap((module) => Object.entries(module));
  return new Map(exported.sort(([a], [b]) => (a < b ? 1 : -1)).map(([name, schema]) => [schema, name]));
}

/** Refers to the contract wherever it can, so that a changed field reaches `tsc` without this file being written again. */
function typeOf(schema: z.core.$ZodType, side: 'input' | 'output', names: Names): string {
  const inner = (part: z.core.$ZodType) => typeOf(part, side, names);
  if (names.has(schema)) return `${side}<typeof contract.${names.get(schema)}>`;
  if (schema instanceof z.ZodString) return 'string';
  if (schema instanceof z.ZodNumber) return 'number';
  if (schema instanceof z.ZodBoolean) return 'boolean';
  if (schema instanceof z.ZodArray) return `Array<${inner(schema.element)}>`;
  if (schema instanceof z.ZodNullable) return `${inner(schema.unwrap())} | null`;
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault) return inner(schema.unwrap());
  if (!(schema instanceof z.ZodObject)) throw new Error(`Export this ${schema._zod.def.type} from the contract.`);
  const fields = Object.entries(schema.shape).map(([name, part]) => `${name}${mark(part, side)}: ${inner(part)}`);
  return `{ ${fields.join('; ')} }`;
}

const mark = ({ _zod }: z.core.$ZodType, side: 'input' | 'output') =>
  (side === 'input' ? _zod.optin : _zod.optout) ? '?' : '';

function lineOf({ method, url, schema }: Route, names: Names): string {
  const { params, querystring, body } = schema;
  const result = (schema.response as Record<number, z.ZodType> | undefined)?.[200];
  const parts = [
    params && `params: ${typeOf(params, 'input', names)}`,
    querystring && `query: ${typeOf(querystring, 'input', names)}; parsed: ${typeOf(querystring, 'output', names)}`,
    body ? `body${mark(body, 'input')}: ${typeOf(body, 'input', names)}` : method === 'PUT' && 'body: ArrayBuffer',
    // Without a schema, a GET serves a file and the rest answer with nothing.
    `result: ${result ? typeOf(result, 'output', names) : method === 'GET' ? 'Blob' : 'undefined'}`,
  ];
  return `  '${method} ${url.slice(PREFIX.length)}': { ${parts.filter(Boolean).join('; ')} };`;
}

export async function routeTypesText(): Promise<string> {
  const names = await contractNames();
  const routes = (await routeTable()).filter(({ url, socket }) => url.startsWith(PREFIX) && !socket);
  const order = ({ url, method }: Route) => `${url} ${method}`;
  const lines = routes.sort((a, b) => (order(a) < order(b) ? -1 : 1)).map((route) => lineOf(route, names));
  return [HEAD, ...lines, '}\n'].join('\n');
}

if (import.meta.main) writeFileSync(ROUTE_TYPES_FILE, await routeTypesText());
