// The registry loads this file while MCP is off, so it takes only types from the library.
import type {
  AuthorizationServerMetadata,
  OAuthClientInformationMixed,
  OAuthTokens,
} from '@modelcontextprotocol/client';
import * as z from 'zod';

const having = <T>(field: string) => z.custom<T>((value) => typeof Object(value)[field] === 'string');

/** What the registry keeps of a sign-in. */
export const OAuthGrant = z.object({
  /** Fixed at the sign-in, so that a server cannot later have a refresh token sent elsewhere. */
  provider: z.object({
    url: z.string(),
    metadata: having<AuthorizationServerMetadata>('token_endpoint').exactOptional(),
    resource: z.string().exactOptional(),
    clientInformation: having<OAuthClientInformationMixed>('client_id'),
    /** A person entered the client, so the next sign-in uses it again. */
    clientEntered: z.boolean(),
  }),
  /** What was asked for, and whatever the server has demanded since. */
  scope: z.string().optional(),
  /** Absent once the provider has ended the sign-in. */
  tokens: z.object({ access: z.string(), refresh: z.string().optional(), renewAt: z.number().optional() }).optional(),
});
export type OAuthGrant = z.infer<typeof OAuthGrant>;

/** A token is renewed when this much of its life is over. */
const RENEW_AT = 0.9;
const LONGEST_LIFE_SECONDS = 365 * 86_400;
const HEADER_VALUE = /^[!-~]{1,16384}$/;

export function tokensFrom({ access_token, refresh_token, expires_in = 0, token_type }: OAuthTokens) {
  if (token_type.toLowerCase() !== 'bearer' || !HEADER_VALUE.test(access_token)) throw new Error('Unusable token');
  const renewAt =
    expires_in > 0 ? Date.now() + Math.min(expires_in, LONGEST_LIFE_SECONDS) * 1000 * RENEW_AT : undefined;
  return { access: access_token, refresh: refresh_token, renewAt };
}

export function secretsOfGrant(grant: OAuthGrant | undefined): string[] {
  const secrets = [grant?.tokens?.access, grant?.tokens?.refresh, grant?.provider.clientInformation.client_secret];
  return secrets.filter((secret) => secret !== undefined);
}
