// The Bridge's routes, typed by its contract. Only this folder may import it: a view calls a function named for the job.
import type { Api } from './api.ts';
import type { BridgeRoutes } from './bridge-routes.ts';
import type { BridgeUrl } from './hass.ts';

type Route = keyof BridgeRoutes;
export type Result<R extends Route> = BridgeRoutes[R]['result'];
type Giving<T> = { [R in Route]: Result<R> extends T ? R : never }[Route];
export type FileRoute = Giving<Blob>;

type Hex = string & { readonly hex: unique symbol };
type Text = 'path' | 'q';

/** The Bridge takes `path_hex` in place of `path`, and `q_hex` in place of `q`. */
type OrHex<Fields> =
  | Fields
  | { [Name in keyof Fields as Name extends Text ? `${Name}_hex` : Name]: Name extends Text ? Hex : Fields[Name] };

/** Fields are required as the Bridge takes them, and typed as it reads them. A cursor goes back as it came. */
export type Query<R extends Route> = BridgeRoutes[R] extends { query: infer Taken; parsed: infer Read }
  ? OrHex<{ [Name in keyof Taken]: Name extends 'cursor' ? string : Read[Name & keyof Read] }>
  : never;

export type Body<R extends Route> = BridgeRoutes[R]['body' & keyof BridgeRoutes[R]];

/** The path's parameters by name, beside `query` and `body`. */
type Parts<R extends Route> = (BridgeRoutes[R] extends { params: infer Params } ? Params : unknown) &
  (BridgeRoutes[R] extends { query: infer Taken }
    ? object extends Taken
      ? { query?: Query<R> }
      : { query: Query<R> }
    : { query?: never }) &
  ('body' extends keyof BridgeRoutes[R] ? Pick<BridgeRoutes[R], 'body'> : { body?: never });

export type Arguments<R extends Route> = object extends Parts<R> ? [parts?: Parts<R>] : [parts: Parts<R>];

interface AnyParts {
  [param: string]: unknown;
  query?: object;
  body?: object;
}

/** For a query's text, since Home Assistant takes a URL that holds "Reunion selection (1).jpg" for an attack. */
export const hex = (text: string) =>
  Array.from(new TextEncoder().encode(text), (byte) => byte.toString(16).padStart(2, '0')).join('') as Hex;

export function urlOf<R extends Route>(route: R, ...parts: Arguments<R>): BridgeUrl;
export function urlOf(route: string, parts: AnyParts = {}) {
  const path = route.replace(/\w+ /, '/api/codex_bridge/v1/').replace(/:(\w+)/g, (_, name) => `${parts[name]}`);
  if (!parts.query) return path;
  return `${path}?${new URLSearchParams(Object.entries(parts.query).filter(([, value]) => value !== undefined))}`;
}

export function call<R extends Exclude<Route, FileRoute>>(
  api: Api,
  route: R,
  ...parts: Arguments<R>
): Promise<Result<R>>;
export async function call(api: Api, route: Route, parts: AnyParts = {}) {
  const { body } = parts;
  const isBytes = body instanceof ArrayBuffer;
  const headers = { 'content-type': isBytes ? 'application/octet-stream' : 'application/json' };
  const init = body && { body: isBytes ? body : JSON.stringify(body), headers };
  const response = await api.request(urlOf(route, parts as never), { method: route.split(' ')[0], ...init });
  return response.status === 204 ? undefined : response.json();
}

/** Of a list that is served whole. */
export const itemsOf = async <Item>(list: Promise<{ items: Item[] }>) => (await list).items;
