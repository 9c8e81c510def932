import { type Api, problemOf } from '../../data/api.ts';
import type { McpSignInStart } from '../../data/contract.ts';
import { startServerSignIn } from '../../data/mcp.ts';
import { paths } from '../../data/routes.ts';

/**
 * Providers that refuse plain HTTP still accept these, some only one of them. Nothing is meant to listen there: the
 * browser stops at the address, and the person pastes it. A program that does listen gets a code that PKCE makes useless.
 */
const LOOPBACK = ['http://localhost:47123', 'http://127.0.0.1:47123'];

/** In the order in which they are tried. */
export const returnAddresses = (byPasting: boolean) =>
  [...(byPasting ? [] : [location.origin]), ...LOOPBACK].map((origin) => origin + paths.extensions('sign-in'));

/** Gives the provider's page, and whether it will send the browser back to the panel. */
export async function startSignIn(api: Api, serverId: string, byPasting: boolean, client: McpSignInStart['client']) {
  let rejection: unknown;
  for (const redirect_uri of returnAddresses(byPasting)) {
    try {
      const { url } = await startServerSignIn(api, serverId, { redirect_uri, client });
      return { url, returns: new URL(redirect_uri).origin === location.origin };
    } catch (error) {
      if (problemOf(error).code !== 'oauth_return_rejected') throw error;
      rejection = error;
    }
  }
  throw rejection;
}
