import { Endpoint } from '../../net/endpoint.ts';
import type { AddressRules } from '../../net/rules.ts';
import { headersOf, secretsOf } from './credentials.ts';
import { needsSignIn } from './failures.ts';
import { HttpTransport } from './http-transport.ts';
import type { SavedServer } from './registry.ts';
import type { Connection } from './session.ts';

const LIMITS = { maxRequestBytes: 1024 * 1024, maxResponseBytes: 8 * 1024 * 1024 };

/** The only place where a credential meets a destination. */
export function connectOverHttp(server: SavedServer, rules: AddressRules): Connection {
  const { destination, credential } = server;
  if (credential.kind === 'oauth') throw needsSignIn();
  const endpoint = new Endpoint(rules, destination, LIMITS);
  const secrets = secretsOf(server);
  return {
    transport: new HttpTransport(destination.url, endpoint, { headers: headersOf(credential) }),
    secrets: () => secrets,
  };
}
