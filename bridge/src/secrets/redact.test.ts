import { expect, test } from 'vitest';
import { hasCredential, redact } from './redact.ts';

const SECRET = 'Zq7planted0value9Xw2planted';

test.each([
  `API_TOKEN=${SECRET} make`,
  `x --password=${SECRET}`,
  `x --api-key '${SECRET}'`,
  `{"access_token": "${SECRET}"}`,
  `wifi_password: ${SECRET}\r\n`,
  `curl -H "Authorization: Bearer ${SECRET}"`,
  `curl -u me:${SECRET} example.com`,
  `rtsp://admin:${SECRET}@camera/stream`,
  `mosquitto_pub -u me -P ${SECRET}`,
  `ghp_${SECRET}`,
  `eyJhbGciOiJIUzI1.${SECRET}.abc`,
  `-----BEGIN RSA PRIVATE KEY-----\n${SECRET}`,
])('masks %s', (text) => {
  expect(hasCredential(text)).toBe(true);
  expect(redact(text)).not.toContain('planted');
});

test.each([
  'password: !secret wifi',
  'grep -i token home-assistant.log',
  'curl -H "Authorization: Bearer $TOKEN" http://example.com:8123/api',
  'TOKEN="$(cat file)"',
  'token = read_token()',
  'max_tokens: 4096',
])('leaves %s', (text) => expect(redact(text)).toBe(text));
