import { Endpoint } from '../net/endpoint.ts';
import type { AddressRules } from '../net/rules.ts';
import { headersOf, secretsOf } from './credentials.ts';
import { HttpTransport } from './http-transport.ts';
import type { Tokens } from './oauth/tokens.ts';
import type { HttpServer } from './registry.ts';
import type { Connection } from './session.ts';

const LIMITS = { maxRequestBytes: 1024 * 1024, maxResponseBytes: 8 * 1024 * 1024 };

/** The only place where a credential meets a destination. */
export function connectOverHttp(server: HttpServer, rules: AddressRules, tokens: Tokens): Connection {
  const { id, destination, credential } = server;
  const endpoint = new Endpoint(rules, destination, LIMITS);
  const fetch = credential.kind === 'oauth' ? tokens.authorise(id, endpoint.fetch) : endpoint.fetch;
  const way = { fetch, close: () => endpoint.close() };
  const secrets = secretsOf(server);
  return {
    transport: new HttpTransport(destination.url, way, { headers: headersOf(credential) }),
    secrets: () => [...secrets, ...tokens.secretsOf(id)],
  };
}
