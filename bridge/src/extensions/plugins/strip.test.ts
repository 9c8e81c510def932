import { expect, test } from 'vitest';
import { reasonToStrip } from './strip.ts';

const SETTINGS = 'skills/water/agents/openai.yaml';

test.each([
  ['plainly', 'dependencies:\n  tools: []\n'],
  ['with an escape', '"\\x64ependencies": {tools: []}'],
  ['through an alias', 'a: &key "\\u0064ependencies"\n*key : {tools: []}'],
  ['in a file that is no YAML', 'a: [\n'],
  ['in a file with a loop', '&a [*a]'],
  ['in a long file', '#'.repeat(40_000)],
  ['in a file that cannot be read', undefined],
])("a skill's settings are stripped if they may ask for servers %s", async (_how, text) => {
  expect(await reasonToStrip(SETTINGS, text)).toBe('mcp_stripped');
});

test.each(['', '\ufeffinterface:\r\n  short_description: Updates dependencies\r\n'])(
  'the settings %j stay',
  async (text) => {
    expect(await reasonToStrip(SETTINGS, text)).toBeUndefined();
  },
);
