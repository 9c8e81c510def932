import { Refusal, refusalsFrom } from '../../contract/refusal.ts';

export const refuse = refusalsFrom({
  oauth_not_chosen: [409, 'This server is not set to use a sign-in. Change how it is authorised first.'],
  oauth_not_offered: [409, 'This server does not offer a sign-in. It may need a token instead.'],
  oauth_client_required: [409, 'This provider needs a client ID. Create one in its settings, and enter it here.'],
  oauth_wrong_resource: [502, 'The server offers a sign-in that is meant for another server, so it was stopped.'],
  oauth_invalid_return: [400, 'The provider can only return to a page of the Codex panel.'],
  oauth_return_rejected: [
    409,
    'The provider will not return to this address. Open Home Assistant at an https:// address, and try again.',
  ],
  oauth_expired: [409, 'This sign-in has expired or was already used. Start it again.'],
  oauth_denied: [409, 'The provider did not give its permission. Start the sign-in again to retry.'],
  oauth_failed: [502, 'The sign-in provider gave an answer that could not be used. Try again later.'],
});

/** The library's errors quote the provider's answer, which can hold a token. */
export function withoutDetails(error: unknown): never {
  throw error instanceof Refusal ? error : refuse('oauth_failed');
}
