/** The storage of a browser that holds this token for the Home Assistant at `origin`. */
export function signedInState(origin: string, access_token: string) {
  const tokens = { access_token, hassUrl: origin, clientId: null, refresh_token: '', expires: Date.now() + 1e9 };
  return { cookies: [], origins: [{ origin, localStorage: [{ name: 'hassTokens', value: JSON.stringify(tokens) }] }] };
}
