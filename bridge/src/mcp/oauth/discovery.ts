import {
  checkResourceAllowed,
  discoverOAuthServerInfo,
  extractWWWAuthenticateParams,
  type FetchLike,
} from '@modelcontextprotocol/client';
import { Refusal } from '../../contract/refusal.ts';
import { refuse } from './refusals.ts';

// Some servers ask who is calling only after the greeting.
const PROBE = {
  method: 'POST',
  headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
  body: JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'tools/list' }),
};

/** Asks a server, without credentials, who signs its users in and for which scope. */
export async function discover(serverUrl: string, fetchFn: FetchLike) {
  const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(await fetchFn(serverUrl, PROBE));
  // The library takes any failure for a missing document, and guesses. A refused address must end the sign-in.
  let refused: unknown;
  const found = await discoverOAuthServerInfo(serverUrl, {
    ...(resourceMetadataUrl && { resourceMetadataUrl }),
    skipIssuerMetadataValidation: true,
    async fetchFn(url, init) {
      if (refused) throw refused;
      try {
        return await fetchFn(url, init);
      } catch (error) {
        // Many sites send every unknown path to their front page.
        if (error instanceof Refusal && error.code === 'redirect_refused') return new Response(null, { status: 404 });
        refused = error;
        throw error;
      }
    },
  });
  const { authorizationServerUrl: url, authorizationServerMetadata: metadata, resourceMetadata } = found;
  // A server of the 2025-03-26 kind names no provider. It is its own, under any path.
  const part = resourceMetadata?.authorization_servers?.length ? 'href' : 'origin';
  if (metadata && new URL(metadata.issuer)[part] !== new URL(url)[part]) throw refuse('oauth_failed');
  const resource = resourceMetadata?.resource;
  if (resource && !checkResourceAllowed({ requestedResource: serverUrl, configuredResource: resource })) {
    throw refuse('oauth_wrong_resource');
  }
  return {
    issuer: { url, ...(metadata && { metadata }), ...(resource && { resource }) },
    scope: scope ?? resourceMetadata?.scopes_supported?.join(' '),
  };
}
