// The Host Access service by itself, spoken to as the Bridge does.
import { randomBytes, randomUUID } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { connect } from 'node:net';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { readLine, seal, unseal } from '../../codex_host_access_app/service/wire.ts';
import { until } from '../../dev/stack/wait.ts';
import { HOST_NAME, HOST_NODE, TestHost } from '../stack/host.ts';
import { startSupervisor } from '../stack/supervisor.ts';

const supervisor = await startSupervisor();
const host = new TestHost(supervisor);
afterAll(() => Promise.all([host.stop(), supervisor.stop()]));

let machine = '';
const key = () => Buffer.from(host.announced.key, 'hex');
const sleepers = () => host.processes().filter(({ line }) => line.startsWith('sleep'));

function sealed(run, { sent_at = Date.now(), secret = key() } = {}) {
  const id = randomUUID();
  return { id, line: seal(secret, 'request', { id, sent_at, run: run && { seconds: 60, machine, ...run } }) };
}

function send({ id, line }) {
  const socket = connect(host.announced.port, '127.0.0.1');
  socket.write(line);
  const answer = readLine(socket).then(
    (reply) => unseal(key(), id, reply),
    () => 'no answer',
  );
  return Object.assign(answer, { socket });
}

const run = async (command, more = {}) => (await send(sealed({ command, ...more }))).outcome;

beforeAll(async () => {
  await host.start();
  machine = (await send(sealed())).machine.id;
});

test('the App starts by hand and publishes no port, and the ordinary App gains nothing', () => {
  const manifestOf = (folder) => parse(readFileSync(`${folder}/config.yaml`, 'utf8'));
  expect(manifestOf('codex_host_access_app')).toMatchObject({ boot: 'manual_only', host_pid: true });
  for (const key of ['ports', 'ingress', 'host_network', 'hassio_api', 'homeassistant_api', 'map']) {
    expect(manifestOf('codex_host_access_app')).not.toHaveProperty(key);
  }
  for (const key of ['host_pid', 'privileged', 'full_access', 'docker_api']) {
    expect(manifestOf('codex_bridge_app')).not.toHaveProperty(key);
  }
  expect(statSync(host.path('data/key')).mode & 0o777).toBe(0o600);
});

test("a command runs as root in the host's root, without the Supervisor's token", async () => {
  const { output, ...end } = await run(
    'echo $(id -u) $PWD $(uname -n); cat etc/machine-id; env; echo oops >&2; exit 3',
  );
  expect(end).toEqual({ ending: 'exited', exit_code: 3, omitted_bytes: 0, confirmed: true });
  expect(output).toContain(`0 / ${HOST_NAME}\n${readFileSync(host.path('etc/machine-id'))}`);
  expect(output).toContain('oops');
  expect(output).not.toContain('SUPERVISOR');
});

const TOUCH = { command: 'touch /srv/ran' };
const altered = ({ id, line }) => ({ id, line: line.slice(0, 60) + (line[60] === 'A' ? 'B' : 'A') + line.slice(61) });

test.each([
  ['another key', () => sealed(TOUCH, { secret: randomBytes(32) }), 'no answer'],
  [
    'no seal',
    () => ({ id: '', line: `${JSON.stringify({ id: 'a', sent_at: Date.now(), run: TOUCH })}\n` }),
    'no answer',
  ],
  ['a changed byte', () => altered(sealed(TOUCH)), 'no answer'],
  ['an empty line', () => ({ id: '', line: '\n' }), 'no answer'],
  ['no end', () => ({ id: '', line: 'A'.repeat(2_000_000) }), 'no answer'],
  ['an old time', () => sealed(TOUCH, { sent_at: Date.now() - 31_000 }), { refused: 'stale' }],
  ['a future time', () => sealed(TOUCH, { sent_at: Date.now() + 300_000 }), { refused: 'stale' }],
  ['another machine', () => sealed({ ...TOUCH, machine: 'other' }), { refused: 'other_machine' }],
  ['too long a time limit', () => sealed({ ...TOUCH, seconds: 601 }), { refused: 'invalid' }],
])('a request with %s runs nothing', async (_, request, answer) => {
  expect(await send(request())).toEqual(answer);
  expect(host.has('srv/ran')).toBe(false);
});

test('a request runs once, even across a restart', async () => {
  const request = sealed({ command: 'echo ran >>/srv/count' });
  const answers = await Promise.all([send(request), send(request)]);
  expect(answers).toContainEqual({ refused: 'replayed' });
  await host.start();
  expect(await send(request)).toEqual({ refused: 'stale' });
  expect(readFileSync(host.path('srv/count'), 'utf8')).toBe('ran\n');
});

test('output and time are limited', async () => {
  const long = await run('head -c 1000000 /dev/zero | tr "\\0" x');
  expect([long.output.length, long.omitted_bytes, long.exit_code]).toEqual([65_536, 1_000_000 - 65_536, 0]);
  expect(await run('sleep 500 & sleep 501', { seconds: 1 })).toMatchObject({ ending: 'time_limit', confirmed: true });
  expect(sleepers()).toEqual([]);
});

test('what a command leaves in the background ends with it', async () => {
  expect(await run('sleep 500 &')).toMatchObject({ ending: 'exited', confirmed: true });
  expect(sleepers()).toEqual([]);
});

test('stopping the App ends its commands, and answers for them', async () => {
  const answer = send(sealed({ command: 'sleep 500' }));
  await until('the command', () => sleepers().length);
  process.kill(host.processes().find(({ line }) => line.startsWith(HOST_NODE)).pid, 'SIGTERM');
  expect((await answer).outcome).toMatchObject({ ending: 'stopped', confirmed: true });
});

test('with Protection mode on, it says so and runs nothing', async () => {
  await host.start({ isProtected: true });
  expect(host.log).toContain('Protection mode is on');
  expect(await send(sealed(TOUCH))).toEqual({ refused: 'protected' });
  expect(host.has('srv/ran')).toBe(false);
});
