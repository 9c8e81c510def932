// Uses a checkout's Bridge and integration for a moment, and keeps what they stored for later versions to open.
import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync, globSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { call, exec, patch, say, think } from '../../dev/service/model.ts';
import { startHomeAssistant } from '../../dev/stack/home-assistant.ts';
import { stateFolder, stopWith } from '../../dev/stack/parts.ts';
import { until } from '../../dev/stack/wait.ts';
import { addServer, pickTools } from '../stack/mcp.ts';
import {
  APPLIED,
  CONFIGURATION,
  FILES,
  lookAtHome,
  lookAtTidied,
  prepareHome,
  TIDIED,
  WAITING,
} from './frozen-home.ts';
import { FROZEN, MCP_SERVER, replaceInEntries, startWorld, WHOLE } from './frozen-world.ts';

const TIME = '2026-12-01T12:00:00Z';
const LEFT_OUT = [
  // Credentials, and the accounts that they belong to.
  ...['data/token', 'data/codex/auth.json'],
  ...['auth*', 'onboarding', 'person', 'stack_accounts'].map((name) => `home-assistant/.storage/${name}`),
  // What each start writes anew.
  ...['data/bridge.lock', 'data/codex-*', 'data/codex/*.lock', 'data/codex/config.toml', 'data/codex/skills'],
  ...['workspaces/.*', 'home-assistant/.storage/http*', 'home-assistant/blueprints/*/homeassistant'],
  ...['custom_components', 'configuration.yaml', '*.log*', '*.db*', '.ha_run.lock', '.cache', 'deps', 'tts'].map(
    (name) => `home-assistant/${name}`,
  ),
  // What a backup leaves out of Codex's home too. Its databases name the folder, and are rebuilt from its history.
  ...['*.sqlite*', '*cache*', 'bare-*', '.tmp', 'tmp', 'log', 'shell_snapshots', 'thread-writer-locks'].map(
    (name) => `data/codex/${name}`,
  ),
];

const [checkout = '.'] = process.argv.slice(2);
const { version } = JSON.parse(readFileSync(join(checkout, 'package.json'), 'utf8'));
const archive = join(FROZEN, version + WHOLE);
if (existsSync(archive)) throw new Error(`${version} is frozen already. Delete its archive only if it is unreleased.`);

await using parts = new AsyncDisposableStack();
const dir = stateFolder(parts);
const { model, bridge } = await startWorld(parts, TIME, { dir, bundle: join(checkout, 'dist/codex-bridge.js') });
const ha = stopWith(
  parts,
  await startHomeAssistant({
    dir: join(dir, 'home-assistant'),
    integration: join(checkout, 'integration/codex_bridge'),
    ...{ bridge, access: 'read', house: true, configuration: CONFIGURATION, files: FILES },
  }),
);
await prepareHome(ha);
const linked = () =>
  until('the link', async () => {
    const { connected, access } = await bridge.get('/v1/home');
    return connected && access === 'change';
  });
await linked();

await bridge.patch('/v1/settings', { max_parallel_turns: 2 });
await bridge.post('/v1/notes', { text: 'The boiler is in the loft' });
const project = await bridge.post('/v1/projects', { name: 'Garden' });
const water = { name: 'water', description: 'Watering', body: 'Water at dawn.' };
const skill = await bridge.post(`/v1/projects/${project.id}/skills`, water);
const { url, token } = MCP_SERVER;
const server = await addServer(bridge, { name: 'Tools', url, reach: 'public', credential: { kind: 'bearer', token } });
await pickTools(bridge, server, { echo: 'allow' });

const chat = await bridge.newChat({ project_id: project.id, model: 'gpt-5.5' });
writeFileSync(join(chat.workspace, 'plan.txt'), 'Roses\n');
const edit = patch('*** Update File: plan.txt\n@@\n-Roses\n+Tulips\n*** Add File: bulbs.txt\n+Forty');
model.when('Plan', [think('Reading the plan'), exec('cat plan.txt')], [edit], [say('Tulips are in: très bien 🌷')]);
const turn = await bridge.runTurn(chat, 'Plan the flower bed');
await bridge.patch(`/v1/chats/${chat.id}`, { title: 'Flower bed', pinned: true });

async function propose(summary: string, changes: object[]): Promise<string> {
  model.when(summary, [call('home_propose', { summary, changes }, 'mcp__tools')], [say('It is yours to decide.')]);
  await bridge.runTurn(chat, summary);
  const [approval] = (await bridge.get('/v1/approvals')).items;
  if (!approval) throw new Error(`Nothing was proposed: ${model.requestsFor(summary).at(-1)?.outputs}`);
  return approval.id;
}
const untouched = await lookAtHome(ha);
const applied = await propose('Tidy the hall and the pantry', APPLIED);
await bridge.post(`/v1/approvals/${applied}`, { decision: 'approve' });
const tidied = { before: await lookAtTidied(ha), id: await propose('Tidy the rest', TIDIED) };
await bridge.post(`/v1/approvals/${tidied.id}`, { decision: 'approve' });
const waiting = await propose('Give the kitchen longer', WAITING);

await bridge.post('/v1/grants', { scope: { kind: 'chat', id: chat.id }, key: 'home_entity:light.porch' });
await bridge.post('/v1/grants', { scope: { kind: 'home' }, key: 'home_domain:cover' });
const timing = { start: '2100-01-01T07:00', time_zone: 'Europe/Paris', rrule: 'FREQ=WEEKLY;BYDAY=MO' };
const rounds = { name: 'Rounds', prompt: 'Check the garden', timing, grants: ['home_entity:light.hall'] };
const schedule = await bridge.post('/v1/schedules', rounds);
for (const result of ['All is well.', 'The roses are dry.']) {
  model.when(rounds.prompt, [say(result)]);
  const run = await bridge.post(`/v1/schedules/${schedule.id}/run`);
  await until('the run to end', async () => (await bridge.get(`/v1/schedule-runs/${run.id}`)).ended_at);
}

// What only a running Bridge knows, such as a server's health, must not be among the answers.
const home = await lookAtHome(ha);
await ha.stop();
await bridge.restart();
const answers: Record<string, unknown> = {};
for (const path of [
  ...['settings', 'notes', 'projects', 'chats', 'schedules', 'mcp/servers', 'search?q=tulips', 'approvals'],
  ...[`chats/${chat.id}/items`, `turns/${turn.id}`, `turns/${turn.id}/diff?path=plan.txt`],
  ...[`schedules/${schedule.id}/runs`, `projects/${project.id}/skills/${skill.id}`, `audit?chat_id=${chat.id}`],
  ...[`home/changes/${applied}`, `home/changes/${waiting}`, `home/changes/${tidied.id}`],
]) {
  // Both count on from each start.
  const { seq: _, newest: __, ...answer } = await bridge.get(`/v1/${path}`);
  answers[`/v1/${path}`] = answer;
}
// A label is wording, which a later version may change.
const { items: grants } = await bridge.get<{ items: { label: string }[] }>('/v1/grants');
answers['/v1/grants'] = { items: grants.map(({ label: _, ...grant }) => grant) };
await bridge.kill('SIGTERM');

const ids = { chat: chat.id, turn: turn.id, schedule: schedule.id, applied, waiting, tidied };
const record = JSON.stringify({ time: TIME, ...ids, untouched, home, answers });
writeFileSync(join(dir, 'record.json'), record.replaceAll(bridge.workspaces, '<workspaces>'));
copyFileSync(join(checkout, 'docs/openapi.json'), join(dir, 'openapi.json'));
replaceInEntries(ha.config, { [bridge.url]: '<url>', [bridge.token]: '<token>' });
// Codex's history names the folder of its own program.
for (const path of globSync(join(bridge.data, 'codex/sessions/**/*.jsonl'))) {
  writeFileSync(path, readFileSync(path, 'utf8').replaceAll(realpathSync(checkout), '/checkout'));
}
execFileSync('tar', [
  ...['--create', '--gzip', '--file', archive, '--directory', dir, '--no-wildcards-match-slash'],
  ...['--sort=name', '--owner=0', '--group=0', '--numeric-owner', ...LEFT_OUT.map((path) => `--exclude=${path}`)],
  ...['data', 'workspaces', 'home-assistant', 'record.json', 'openapi.json'],
]);
