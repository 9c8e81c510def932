import { expect, test } from 'vitest';
import { cleanCredential, secretsOf } from './credentials.ts';

const withHeaders = (...pairs: string[][]) =>
  cleanCredential({ kind: 'headers', headers: pairs.map(([name, value]) => ({ name, value })) }, 'public');

test.each(['abc123', ' abc123\r\n', '\ufeffabc123', 'Bearer abc123', 'bearer  abc123 '])(
  '%j is the token abc123',
  (token) => {
    expect(cleanCredential({ kind: 'bearer', token }, 'public')).toEqual({ kind: 'bearer', token: 'abc123' });
  },
);

test.each([
  ...['Host', 'Cookie', 'Connection', 'Content-Length', 'Transfer-Encoding', 'Accept', 'Origin', 'Mcp-Session-Id'],
  ...['Proxy-Authorization', 'X-Forwarded-For', 'x_forwarded_host', 'Last-Event-ID', ':authority', 'a b', 'a\nb', ''],
])('the header %j is refused', (name) => {
  expect(() => withHeaders([name, 'value'])).toThrow(expect.objectContaining({ code: 'invalid_credential' }));
});

test.each(['', ' ', 'a\r\nb', 'a\0b', 'a\tb', 'a\u007fb', 'a\u200bb'])('the value %j is refused', (value) => {
  expect(() => withHeaders(['x-key', value])).toThrow(expect.objectContaining({ code: 'invalid_credential' }));
});

test('a header may be named once, in any case', () => {
  expect(() => withHeaders(['X-Key', 'a'], ['x-key', 'b'])).toThrow('twice');
});

test('a value without its scheme, and a key in the address, count as secrets', () => {
  const url = 'https://example.com/0123456789abcdef/mcp?key=fedcba9876543210';
  const credential = withHeaders(['Authorization', 'Basic dXNlcg==']);
  expect(secretsOf({ credential, destination: { url } })).toEqual([
    'dXNlcg==',
    url,
    '0123456789abcdef',
    'fedcba9876543210',
  ]);
});
