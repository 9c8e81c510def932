// Uses a Bridge for a moment, and keeps its data, its answers and its OpenAPI document for later versions to meet.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { VERSION } from '../../bridge/src/settings/version.ts';
import { exec, patch, say, startModel, think } from '../../dev/service/model.ts';
import { startBridge } from '../../dev/stack/bridge.ts';
import { stateFolder, stopWith } from '../../dev/stack/parts.ts';
import { until } from '../../dev/stack/wait.ts';
import { addServer, pickTools } from '../stack/mcp.ts';
import { startNetwork } from '../stack/network.ts';
import { startEverything } from '../stack/network-mcp.ts';
import { openApiText } from './openapi.ts';

const FROZEN = join(import.meta.dirname, 'frozen');
/** Secrets, what each start writes anew, and Codex's own files, which hold its prompts and this machine's paths. */
const LEFT_OUT = ['data/token', 'data/bridge.lock', 'data/codex', 'data/codex-*', 'workspaces/.*'];

await using parts = new AsyncDisposableStack();
const dir = stateFolder(parts);
const network = stopWith(parts, await startNetwork());
const { host } = stopWith(parts, await startEverything(network));
const model = stopWith(parts, await startModel());
const bridge = stopWith(parts, await startBridge({ dir, model, network, guardian: 'off', args: ['--enable-mcp'] }));
await bridge.signIn();

await bridge.patch('/v1/settings', { max_parallel_turns: 2, tool_policy: { profile: 'coding' } });
await bridge.post('/v1/notes', { text: 'The boiler is in the loft' });
const project = await bridge.post('/v1/projects', { name: 'Garden' });
const skill = await bridge.post(`/v1/projects/${project.id}/skills`, {
  name: 'water',
  description: 'Watering',
  body: 'At dawn.',
});

const chat = await bridge.newChat({ project_id: project.id, model: 'gpt-5.5' });
writeFileSync(join(chat.workspace, 'plan.txt'), 'Roses\n');
const edit = patch('*** Update File: plan.txt\n@@\n-Roses\n+Tulips');
model.when('Plan', [think('Reading the plan'), exec('cat plan.txt')], [edit], [say('Tulips are in: très bien 🌷')]);
const turn = await bridge.runTurn(chat, 'Plan the flower bed');
await bridge.patch(`/v1/chats/${chat.id}`, { title: 'Flower bed', pinned: true });

const timing = { start: '2100-01-01T07:00', time_zone: 'Europe/Paris', rrule: 'FREQ=WEEKLY;BYDAY=MO' };
const schedule = await bridge.post('/v1/schedules', { name: 'Rounds', prompt: 'Check the garden', timing });
const run = await bridge.post(`/v1/schedules/${schedule.id}/run`);
await until('the run to end', async () => (await bridge.get(`/v1/schedule-runs/${run.id}`)).ended_at);

const { url } = await host('https://tools.example.com/mcp');
await pickTools(bridge, await addServer(bridge, { name: 'Tools', url, reach: 'public' }), { echo: 'ask' });

// What only a running Bridge knows, such as a server's health, must not be among the answers.
await bridge.restart();
const answers: Record<string, unknown> = {};
for (const path of [
  ...['settings', 'notes', 'projects', 'chats', 'schedules', 'mcp/servers', 'search?q=tulips'],
  ...[`chats/${chat.id}/items`, `turns/${turn.id}`, `turns/${turn.id}/diff?path=plan.txt`],
  ...[`schedules/${schedule.id}/runs`, `projects/${project.id}/skills/${skill.id}`, `audit?chat_id=${chat.id}`],
]) {
  const { seq: _, ...answer } = await bridge.get(`/v1/${path}`);
  answers[`/v1/${path}`] = answer;
}
await bridge.kill('SIGTERM');

const record = JSON.stringify({ chat: chat.id, turn: turn.id, answers });
writeFileSync(join(dir, 'record.json'), record.replaceAll(bridge.workspaces, '<workspaces>'));
writeFileSync(join(dir, 'openapi.json'), await openApiText());
mkdirSync(FROZEN, { recursive: true });
execFileSync('tar', [
  ...['--create', '--gzip', '--file', join(FROZEN, `${VERSION}.tar.gz`), '--directory', dir],
  ...['--sort=name', '--owner=0', '--group=0', '--numeric-owner', ...LEFT_OUT.map((path) => `--exclude=${path}`)],
  ...['data', 'workspaces', 'record.json', 'openapi.json'],
]);
