import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ServeFlags } from '../cli/serve.ts';
import { type Feature, switchedOff } from './installation.ts';

const FEATURES: Feature[] = ['mcp', 'local_mcp', 'stdio_mcp', 'browser'];
const labels = readFileSync(new URL('../../../codex_bridge_app/translations/en.yaml', import.meta.url), 'utf8');

test.each(FEATURES)('in the App, %s is turned on by an option that the App shows', (feature) => {
  const { code, message } = switchedOff(feature, 'app');
  expect(code).toBe(`${feature}_disabled`);
  expect(labels).toContain(`  enable_${feature}:\n    name: ${/“(.+)”/.exec(message)?.[1]}\n`);
});

test.each(FEATURES)('by itself, %s is turned on by a flag that exists, and no App is named', (feature) => {
  const { code, message } = switchedOff(feature, 'standalone');
  expect(code).toBe(`${feature}_disabled`);
  expect(Object.keys(ServeFlags.shape)).toContain(/--(\S+)/.exec(message)?.[1]);
  expect(message).not.toContain('App');
});
