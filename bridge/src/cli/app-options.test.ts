import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { VERSION } from '../settings/version.ts';
import { AppOptions, readAppOptions } from './app-options.ts';

const ROOT = join(import.meta.dirname, '../../..');
const readYaml = (path) => parse(readFileSync(join(ROOT, 'codex_bridge_app', path), 'utf8'));
const manifest = readYaml('config.yaml');

function read(text) {
  const folder = mkdtempSync(join(tmpdir(), 'options-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'options.json'), text);
  return readAppOptions(join(folder, 'options.json'));
}

test('the App asks for its own folder, AppArmor and discovery, and nothing else', () => {
  const grantsNothing =
    /^(name|version|slug|description|arch|homeassistant|stage|timeout|tmpfs|watchdog|options|schema|backup(_\w+)?)$/;
  const permissions = Object.fromEntries(Object.entries(manifest).filter(([key]) => !grantsNothing.test(key)));
  expect(permissions).toEqual({ apparmor: true, map: ['app_config:rw'], discovery: ['codex_bridge'] });
  expect(manifest).toMatchObject({ version: VERSION, arch: ['amd64', 'aarch64'] });
});

test('the Supervisor would take no other file for an App', () => {
  const listing = ['ls-files', '--cached', '--others', '--exclude-standard', ':(glob)**/config.*'];
  const files = execFileSync('git', listing, { cwd: ROOT, encoding: 'utf8' }).split('\n');
  expect(files.filter((file) => /\.(ya?ml|json)$/.test(file))).toEqual([
    'codex_bridge_app/config.yaml',
    'codex_host_access_app/config.yaml',
  ]);
});

test('every option is read, typed and translated, and features start off', () => {
  for (const table of [manifest.options, manifest.schema, readYaml('translations/en.yaml').configuration]) {
    expect(Object.keys(table)).toEqual(Object.keys(AppOptions.shape));
  }
  expect(Object.values(manifest.options)).not.toContain(true);
  expect(read(`\uFEFF${JSON.stringify(manifest.options)}\r\n`)).toEqual(manifest.options);
});

test.each([
  ['{', /options\.json are wrong/],
  ['{"max_parallel_turns":0}', /max_parallel_turns/],
  ['{"enable_mcp":"no"}', /enable_mcp/],
])('the options %s are refused with the cause', (text, cause) => {
  expect(() => read(text)).toThrow(cause);
});
