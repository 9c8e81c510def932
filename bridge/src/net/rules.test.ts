import { expect, test } from 'vitest';
import { classify } from './addresses.ts';
import { AddressRules } from './rules.ts';

// Nothing here connects, and no name is really looked up.
const HOUSE = ['81.2.69.142/29', '2a02:8070:1:2::5/64', '2a02:8070:9:9::7/128'];
const PUBLIC = ['93.184.216.34', '2606:2800:220:1::1', '::ffff:93.184.216.34', '172.32.0.1', '2a02:8070:1:3::5'];
const LOCAL = ['10.0.0.1', '172.16.0.1', '192.168.1.20', '::ffff:c0a8:114', 'fd12::1', '172.30.33.4', '172.30.32.1'];
const IN_HOUSE = ['81.2.69.142', '::ffff:81.2.69.142', '81.2.69.137', '2a02:8070:1:2:a::1', '2a02:8070:9:9::1'];
const FORBIDDEN = [
  ...['127.0.0.1', '127.9.9.9', '::1', '::ffff:127.0.0.1', '::7f00:1', '0.0.0.0', '0.1.2.3', '::'],
  ...['169.254.169.254', 'fe80::1', 'fd12::1%eth0', 'fec0::1', 'fd00:ec2::254', '168.63.129.16', '100.100.100.200'],
  ...['172.30.32.2', '::ffff:172.30.32.2', '172.30.32.6', 'fd0c:ac1e:2100::2'],
  ...['64:ff9b::a00:1', '2002:a00:1::', '2001::1', '2001:db8::1', '192.0.2.1', '192.0.0.192', '198.18.0.1'],
  ...['224.0.0.251', 'ff02::1', '255.255.255.255', '240.0.0.1', '0x7f.1', ''],
];

const answering = (...addresses: string[]) =>
  new AddressRules(
    () => HOUSE,
    async () => addresses,
  );
const codeOf = (check: Promise<unknown>) => check.then(String, (error) => error.code);

test.each(Object.entries({ public: PUBLIC, local: LOCAL, house: IN_HOUSE, forbidden: FORBIDDEN }))(
  'tells which addresses are %s',
  (expected, addresses) => expect(addresses.filter((address) => classify(address, HOUSE) !== expected)).toEqual([]),
);

test.each(
  Object.entries({
    invalid_url: ['', 'example.com/mcp', 'ftp://example.com', 'javascript:1', `https://a.com/${'a'.repeat(5000)}`],
    url_has_login: ['https://me:pw@example.com', 'https://example.com@other.com'],
    https_required: ['http://example.com'],
    name_required: ['https://93.184.216.34', 'https://[2606:2800::1]', 'https://2130706433', 'https://0x7f.1.'],
    address_not_public: 'localhost a.localhost supervisor NAS.Local. a.internal a.home.arpa a.lan fritz.box a.fritz.box'
      .split(' ')
      .map((name) => `https://${name}/`),
  }).flatMap(([code, urls]) => urls.map((url) => [url.slice(0, 40), code, url])),
)('"%s" is no public server, whatever DNS says: %s', async (_shown, code, url) => {
  expect(await codeOf(answering(...PUBLIC).checkPublic(url))).toBe(code);
});

test('a pasted address is tidied', async () => {
  expect(
    await answering('::ffff:93.184.216.34', '93.184.216.34').checkPublic(
      '\ufeff HTTPS://Example.COM:443/mcp?k=1#x\r\n',
    ),
  ).toEqual({
    kind: 'public',
    url: 'https://example.com/mcp?k=1',
    addresses: ['93.184.216.34'],
  });
});

test('one answer that is not public spoils them all', async () => {
  const check = (address: string) => codeOf(answering(...PUBLIC, address).checkPublic('https://example.com'));
  for (const address of [...LOCAL, ...FORBIDDEN]) expect(await check(address), address).toBe('address_not_public');
  for (const address of IN_HOUSE) expect(await check(address), address).toBe('address_in_house');
});

test('one answer that is not private spoils a local server', async () => {
  const check = (address: string) => codeOf(answering(...LOCAL, address).checkLocal('http://nas.lan'));
  for (const address of FORBIDDEN) expect(await check(address), address).toBe('address_forbidden');
  for (const address of [...PUBLIC, ...IN_HOUSE]) expect(await check(address), address).toBe('address_not_local');
});

test.each(['supervisor', 'HASSIO.', 'localhost', 'metadata.google.internal', '172.30.32.2', '127.1', '[::1]'])(
  '%s is no local server',
  async (host) => expect(await codeOf(answering(...LOCAL).checkLocal(`http://${host}/`))).toBe('address_forbidden'),
);

test('a local server may be given by address', async () => {
  expect((await answering().checkLocal('http://[FD12:0::1]:8080/mcp')).addresses).toEqual(['fd12::1']);
});

test('a local server may lose an address, but not gain one', async () => {
  const saved = await answering('10.0.0.1', 'fd12::1').checkLocal('http://nas.lan');
  expect(await answering('fd12:0:0::1').recheck(saved)).toEqual(['fd12::1']);
  expect(await codeOf(answering('10.0.0.1', '10.0.0.2').recheck(saved))).toBe('address_changed');
  expect(await codeOf(answering().recheck(saved))).toBe('name_not_found');
});

test('a saved approval cannot make a forbidden address good', async () => {
  const saved = { kind: 'local' as const, url: 'http://nas.lan/', addresses: ['127.0.0.1'] };
  expect(await codeOf(answering('127.0.0.1').recheck(saved))).toBe('address_forbidden');
});
