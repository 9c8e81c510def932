import { expect, test } from 'vitest';
import { AddressRules } from '../net/rules.ts';
import { Sites, siteOf } from './sites.ts';

const asked: string[] = [];
const rules = new AddressRules(
  () => [],
  async (name) => {
    asked.push(name);
    return ['93.184.216.34'];
  },
);
const sites = new Sites(rules, { hosts: () => ['home.example.org'] });

test.each([
  ['file:///etc/passwd', 'browser_address'],
  ['javascript:alert(1)', 'browser_address'],
  ['view-source:https://example.com', 'browser_address'],
  ['chrome://version', 'browser_address'],
  ['data:text/html,x', 'browser_address'],
  ['https://me:secret@example.com', 'browser_address'],
  ['', 'browser_address'],
  ['example.com:8123', 'browser_port'],
  ['http://192.168.1.1', 'name_required'],
  ['http://0x7f.1', 'name_required'],
  ['http://[::1]', 'name_required'],
  ['localhost', 'address_not_public'],
  ['http://supervisor', 'address_not_public'],
  ['homeassistant.local:8123', 'address_not_public'],
  ['https://Home.example.org.', 'browser_home_assistant'],
  ['https://abc.ui.nabu.casa', 'browser_home_assistant'],
  ['https://hooks.nabu.casa/abc', 'browser_home_assistant'],
])('%s is refused', (address, code) => {
  expect(() => sites.parse(address)).toThrow(expect.objectContaining({ code }));
});

test.each([
  [' Example.COM/a ', 'example.com'],
  ['http://www.example.com.:80/', 'example.com'],
  ['https://docs.example.com', 'docs.example.com'],
  ['www.com', 'www.com'],
  ['mühle.example', 'xn--mhle-0ra.example'],
])('%s belongs to the site %s, and is not looked up before approval', (address, site) => {
  expect([siteOf(sites.parse(address)), asked]).toEqual([site, []]);
});
