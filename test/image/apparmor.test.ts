import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const profile = readFileSync(new URL('../../codex_bridge_app/apparmor.txt', import.meta.url), 'utf8');

function parser(text, ...options) {
  const env = { PATH: `${process.env.PATH}:/usr/sbin:/sbin` };
  const args = ['--skip-kernel-load', '--skip-cache', '--quiet', ...options];
  return spawnSync('apparmor_parser', args, { input: text, env, encoding: 'utf8' });
}

test('the profile compiles, and a broken one would not', () => {
  expect(parser(profile)).toMatchObject({ status: 0 });
  expect(parser(profile.replace('network unix,', 'network eunuchs,')).status).toBeGreaterThan(0);
});

test('the Supervisor can rename it', () => {
  const [line, ...others] = profile.match(/^profile \S+/gm);
  expect(others).toEqual([]);
  const names = parser(profile.replace(line, 'profile local_app'), '--names').stdout.split('\n');
  expect(names).toEqual(expect.arrayContaining(['local_app', 'local_app//commands']));
  expect(profile.split(line.split(' ')[1])).toHaveLength(2);
});

test('nothing in it merely complains, or runs unconfined', () => {
  expect(profile.replace(/#.*/g, '')).not.toMatch(/complain|unconfined|\s[a-z]*[pPcC]?[uU]x\b/);
});
