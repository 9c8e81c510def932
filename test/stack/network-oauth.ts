// An OAuth provider on the test network, and the reference MCP server behind it.
import { hash, randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import type { Network } from './network.ts';
import { type Interceptor, type SeenRequest, serveRecorded, type startEverything } from './network-mcp.ts';

interface World {
  network: Network;
  host: Awaited<ReturnType<typeof startEverything>>['host'];
}

export const sendJson = (response: ServerResponse, status: number, body: object) =>
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));

const isPlainHttp = (address: string) => address.startsWith('http:') && new URL(address).hostname !== 'localhost';

/** The provider is at `login.` before the server's name. Codes and refresh tokens work once. */
export async function hostWithOAuth({ network, host }: World, url: string) {
  const { origin, hostname } = new URL(url);
  const issuer = `https://login.${hostname}`;
  const clients = new Map<string, string[]>();
  const codes = new Map<string, URLSearchParams>();
  /** A test may change all of this. */
  const state = {
    resource: { resource: url, authorization_servers: [issuer], scopes_supported: ['tools'] },
    metadata: {
      issuer,
      authorization_endpoint: `${issuer}/authorize`,
      token_endpoint: `${issuer}/token`,
      registration_endpoint: `${issuer}/register` as string | undefined,
      response_types_supported: ['code'],
      code_challenge_methods_supported: ['S256'],
      authorization_response_iss_parameter_supported: true,
    },
    resourceMetadataUrl: `${origin}/.well-known/oauth-protected-resource`,
    lifetimeSeconds: 3600,
    /** Where it refuses a return that is neither HTTPS nor localhost, as the MCP specification has it do. */
    refusesPlainHttp: undefined as 'registration' | 'page' | undefined,
    accessTokens: new Set<string>(),
    refreshTokens: new Set<string>(),
    /** Sees the provider's requests first. */
    intercept: undefined as Interceptor | undefined,
  };

  function isGranted(form: URLSearchParams): boolean {
    if (form.get('grant_type') === 'refresh_token') return state.refreshTokens.delete(form.get('refresh_token') ?? '');
    const code = form.get('code') ?? '';
    const asked = codes.get(code);
    return (
      codes.delete(code) &&
      asked?.get('code_challenge') === hash('sha256', form.get('code_verifier') ?? '', 'base64url') &&
      ['client_id', 'redirect_uri'].every((name) => asked.get(name) === form.get(name))
    );
  }

  function provide({ path, body }: SeenRequest, response: ServerResponse) {
    if (path === '/.well-known/oauth-authorization-server') return sendJson(response, 200, state.metadata);
    if (path === '/register') {
      const client = { ...JSON.parse(body), client_id: randomUUID() };
      if (state.refusesPlainHttp === 'registration' && client.redirect_uris.some(isPlainHttp)) {
        return sendJson(response, 400, { error: 'invalid_client_metadata', error_description: 'HTTPS is required' });
      }
      clients.set(client.client_id, client.redirect_uris);
      return sendJson(response, 201, client);
    }
    if (path !== '/token') return false;
    const form = new URLSearchParams(body);
    if (form.get('resource') !== url || !isGranted(form)) return sendJson(response, 400, { error: 'invalid_grant' });
    const tokens = { access_token: `a-${randomUUID()}`, refresh_token: `r-${randomUUID()}` };
    state.accessTokens.add(tokens.access_token);
    state.refreshTokens.add(tokens.refresh_token);
    return sendJson(response, 200, { ...tokens, token_type: 'Bearer', expires_in: state.lifetimeSeconds });
  }

  const provider = await serveRecorded(
    network,
    issuer,
    async (request, response) => (await state.intercept?.(request, response)) || provide(request, response),
  );
  const front = await host(url, {
    intercept({ path, headers }, response) {
      if (path === '/.well-known/oauth-protected-resource') return sendJson(response, 200, state.resource);
      if (state.accessTokens.has(headers.authorization?.replace('Bearer ', '') ?? '')) return false;
      return response
        .writeHead(401, { 'www-authenticate': `Bearer resource_metadata="${state.resourceMetadataUrl}"` })
        .end();
    },
  });

  /** Plays the person who agrees on the provider's page. Gives the address that their browser is sent back to. */
  function agree(page: string): URL {
    const { searchParams: asked } = new URL(page);
    const back = asked.get('redirect_uri') ?? '';
    if (!clients.get(asked.get('client_id') ?? '')?.includes(back)) throw new Error('That client is not registered');
    if (state.refusesPlainHttp && isPlainHttp(back)) throw new Error('HTTPS is required');
    const code = randomUUID();
    codes.set(code, asked);
    return new URL(`?${new URLSearchParams({ code, state: asked.get('state') ?? '', iss: issuer })}`, back);
  }

  return Object.assign(state, { url, front, provider, clients, agree });
}
