// No refusal here repeats what it was given: a token is easily pasted into the wrong field.
import type { McpCredential, McpServer } from '../contract/mcp.ts';
import { Refusal } from '../contract/refusal.ts';
import type { HttpServer } from './registry.ts';

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const PRINTABLE = /^[ -~]+$/;
const RESERVED = new RegExp(
  '^(host|connection|keep-alive|upgrade|te|trailer|transfer-encoding|expect|via|forwarded|origin|referer|range|' +
    'max-forwards|http2-settings|last-event-id|(set-)?cookie2?|accept(-.*)?|(content|proxy|sec|mcp|if)-.*|' +
    'x-(forwarded|original|rewrite|http-method|method-override|host|real-ip)(-.*)?)$',
);
/** A part of a URL that is this long may be a key. */
const SECRET_URL_PART = /[^/?&=]{16,}/g;

const invalid = (message: string) => new Refusal(400, 'invalid_credential', message);

function cleanValue(given: string): string {
  const value = given.trim();
  if (!value) throw invalid('The token or header value is empty.');
  if (!PRINTABLE.test(value)) {
    throw invalid('A token or header value can hold only plain letters, digits and signs, on one line. Copy it again.');
  }
  return value;
}

function cleanName(given: string): string {
  const name = given.trim().replace(/:$/, '').toLowerCase();
  if (!HEADER_NAME.test(name)) throw invalid('A header name is one word, such as X-API-Key.');
  // Many servers read an underscore as a hyphen.
  if (RESERVED.test(name.replaceAll('_', '-'))) {
    throw invalid('Cookies, and headers that steer the request itself, cannot be used as a credential.');
  }
  return name;
}

/** Gives the credential as it will be sent, without what copying and pasting adds. */
export function cleanCredential(credential: McpCredential, reach: McpServer['reach']): McpCredential {
  if (reach === 'package') throw invalid('A bundled package is given no credential.');
  if (credential.kind === 'oauth' && reach === 'local') {
    throw new Refusal(
      400,
      'oauth_not_local',
      'Signing in works only for servers on the internet. Use a token instead.',
    );
  }
  if (credential.kind === 'bearer') {
    const token = cleanValue(credential.token.trim().replace(/^bearer +/i, ''));
    if (token.includes(' ')) throw invalid('A token has no spaces in it. Copy it again.');
    return { kind: 'bearer', token };
  }
  if (credential.kind !== 'headers') return credential;
  const headers = credential.headers.map(({ name, value }) => ({ name: cleanName(name), value: cleanValue(value) }));
  if (new Set(headers.map(({ name }) => name)).size < headers.length) throw invalid('A header is named twice.');
  return { kind: 'headers', headers };
}

export function headersOf(credential: McpCredential): [string, string][] {
  if (credential.kind === 'bearer') return [['authorization', `Bearer ${credential.token}`]];
  return credential.kind === 'headers' ? credential.headers.map(({ name, value }) => [name, value]) : [];
}

/** What must not come back from this server. */
export function secretsOf({ credential, destination }: HttpServer): string[] {
  const { href, pathname, search } = new URL(destination.url);
  // A server may repeat a value without its scheme.
  const values = headersOf(credential).map(([, value]) => value.replace(/^(bearer|basic|token|apikey) +/i, ''));
  return [...values, href, ...((pathname + search).match(SECRET_URL_PART) ?? [])];
}
