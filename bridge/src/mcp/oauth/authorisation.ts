// The two halves of the authorisation-code flow. The library's own `auth` would sign in again unasked.
import { randomBytes } from 'node:crypto';
import {
  computeScopeUnion,
  exchangeAuthorization,
  type FetchLike,
  RegistrationRejectedError,
  registerClient,
  startAuthorization,
} from '@modelcontextprotocol/client';
import type { McpSignInReturn, McpSignInStart } from '../../contract/mcp-sign-in.ts';
import type { HttpServer } from '../registry.ts';
import { discover } from './discovery.ts';
import { type OAuthGrant, tokensFrom } from './grant.ts';
import { refuse } from './refusals.ts';

const LOOPBACK = ['localhost', '127.0.0.1', '[::1]'];

type Issuer = Pick<OAuthGrant['provider'], 'url' | 'metadata'>;

export interface Attempt {
  /** The provider's page. */
  url: string;
  state: string;
  codeVerifier: string;
  redirectUri: string;
  grant: OAuthGrant;
}

async function register(issuer: Issuer, redirectUri: string, scope: string | undefined, fetchFn: FetchLike) {
  if (issuer.metadata && !issuer.metadata.registration_endpoint) throw refuse('oauth_client_required');
  const { protocol, hostname } = new URL(redirectUri);
  const isLoopback = LOOPBACK.includes(hostname);
  const clientMetadata = {
    client_name: 'Codex Bridge',
    application_type: isLoopback ? 'native' : 'web',
    redirect_uris: [redirectUri],
    grant_types: ['authorization_code', 'refresh_token'],
    response_types: ['code'],
    ...(scope && { scope }),
  };
  try {
    return await registerClient(issuer.url, { ...issuer, clientMetadata, fetchFn });
  } catch (error) {
    if (!(error instanceof RegistrationRejectedError) || error.status >= 500) throw error;
    if (!issuer.metadata) throw refuse('oauth_not_offered');
    // Providers refuse plain HTTP in many words and statuses, so then the address is the first suspect.
    const dislikesReturn = error.body.includes('invalid_redirect_uri') || (protocol === 'http:' && !isLoopback);
    throw refuse(dislikesReturn ? 'oauth_return_rejected' : 'oauth_client_required');
  }
}

export async function prepare(server: HttpServer, start: McpSignInStart, fetchFn: FetchLike): Promise<Attempt> {
  const { redirect_uri: redirectUri, client } = start;
  const { issuer, scope: offered } = await discover(server.destination.url, fetchFn);
  const earlier = server.oauth?.provider.url === issuer.url ? server.oauth : undefined;
  const canLast = offered && issuer.metadata?.scopes_supported?.includes('offline_access');
  const scope = computeScopeUnion(offered, earlier?.scope, canLast ? 'offline_access' : undefined);

  const kept = earlier?.provider.clientEntered ? earlier.provider.clientInformation : undefined;
  const entered = client ? { client_id: client.id, ...(client.secret && { client_secret: client.secret }) } : kept;
  const clientInformation = entered ?? (await register(issuer, redirectUri, scope, fetchFn));
  const provider = { ...issuer, clientInformation, clientEntered: entered !== undefined };

  const state = randomBytes(32).toString('base64url');
  const request = { ...provider, redirectUrl: redirectUri, state, ...(scope && { scope }) };
  const { authorizationUrl, codeVerifier } = await startAuthorization(issuer.url, request);
  return { url: authorizationUrl.href, state, codeVerifier, redirectUri, grant: { provider, scope } };
}

export async function redeem(attempt: Attempt, answer: McpSignInReturn, fetchFn: FetchLike): Promise<OAuthGrant> {
  const { grant, codeVerifier, redirectUri } = attempt;
  const { code, iss, error } = answer;
  if (error !== undefined || !code) throw refuse('oauth_denied');
  const exchange = {
    ...grant.provider,
    authorizationCode: code,
    codeVerifier,
    redirectUri,
    ...(iss && { iss }),
    fetchFn,
  };
  return { ...grant, tokens: tokensFrom(await exchangeAuthorization(grant.provider.url, exchange)) };
}
