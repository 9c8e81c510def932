import {
  checkResourceAllowed,
  discoverOAuthServerInfo,
  extractWWWAuthenticateParams,
  type FetchLike,
} from '@modelcontextprotocol/client';
import { Refusal } from '../../../contract/refusal.ts';
import { refuse } from './refusals.ts';

const PING = {
  method: 'POST',
  headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
  body: JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'ping' }),
};

/** Asks a server, without credentials, who signs its users in and for which scope. */
export async function discover(serverUrl: string, fetchFn: FetchLike) {
  const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(await fetchFn(serverUrl, PING));
  // The library takes any failure for a missing document, and guesses. A refused address must end the sign-in.
  let refused: unknown;
  const found = await discoverOAuthServerInfo(serverUrl, {
    ...(resourceMetadataUrl && { resourceMetadataUrl }),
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
  const resource = resourceMetadata?.resource;
  if (resource && !checkResourceAllowed({ requestedResource: serverUrl, configuredResource: resource })) {
    throw refuse('oauth_wrong_resource');
  }
  return {
    issuer: { url, ...(metadata && { metadata }), ...(resource && { resource }) },
    scope: scope ?? resourceMetadata?.scopes_supported?.join(' '),
  };
}
