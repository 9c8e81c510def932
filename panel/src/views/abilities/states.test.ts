import { expect, test } from 'vitest';
import type { Capabilities } from '../../data/contract.ts';
import { abilitiesOf, type Facts } from './states.ts';

const ON = { available: true, reason: null };
const off = (reason: string) => ({ available: false, reason });
const NAMES = ['web_search', 'mcp', 'local_mcp', 'stdio_mcp', 'browser', 'host'];

function rows(facts: Partial<Facts>, capabilities: Partial<Capabilities> = {}) {
  const abilities = abilitiesOf({
    installation: 'app',
    hasApps: true,
    capabilities: { ...Object.fromEntries(NAMES.map((name) => [name, ON])), ...capabilities } as Capabilities,
    home: { connected: true, access: 'change' },
    workers: [],
    policy: { allow: [], deny: [] },
    tools: [{ name: 'web_search', group: 'web', description: '' }],
    ...facts,
  });
  return Object.fromEntries(abilities.map(({ name, state, advice }) => [name, `${state}: ${advice.join(' ')}`]));
}

test('what the tool policy denies is not called on', () => {
  const shown = rows({ policy: { allow: [], deny: ['web_search', 'home_change', 'mcp'] } });
  expect(shown.home).toMatch(/^partly: The tool policy/);
  expect([shown.web_search, shown.mcp]).toEqual(Array(2).fill(expect.stringMatching(/^off: The tool policy/)));
  expect([shown.browser, shown.local_mcp]).toEqual(['on: ', undefined]);
});

test('an ability that is off twice over names both switches', () => {
  const shown = rows({ policy: { profile: 'coding', allow: [], deny: [] } }, { browser: off('Turn it on.') });
  expect(shown.browser).toMatch(/^off: Turn it on\. .* The tool policy/);
});

test('a browser that is switched on and cannot run is not called off', () => {
  expect(rows({ workers: ['browser'] }, { browser: off('No sandbox.') }).browser).toMatch(/^unavailable: No sandbox/);
});

test('the home follows its link and its option', () => {
  expect(rows({ home: { connected: false, access: 'off' } }).home).toMatch(/^unavailable: .*not linked/);
  expect(rows({ home: { connected: true, access: 'off' } }).home).toMatch(/^off: Choose Configure/);
  expect(rows({ home: { connected: true, access: 'read' } }).home).toMatch(/^on: .*change nothing/);
});

test('host access says what this installation lacks', () => {
  const host = off('Set it up.');
  expect(rows({}, { host }).host).toBe('off: Set it up.');
  expect(rows({ installation: 'standalone' }, { host }).host).toMatch(/^off: .*runs by itself/);
  expect(rows({ installation: 'standalone', hasApps: false }, { host }).host).toMatch(/^unavailable: .*Assistant OS/);
});
