// Each archive is all that a version stored, on both sides, made by script/freeze. The tests of one run in order.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { call, type ScriptedModel, say } from '../../dev/service/model.ts';
import type { Bridge } from '../../dev/stack/bridge.ts';
import { type HomeAssistant, startHomeAssistant } from '../../dev/stack/home-assistant.ts';
import { stateFolder, stopWith } from '../../dev/stack/parts.ts';
import { until } from '../../dev/stack/wait.ts';
import { breakingChanges } from '../contract/breaking-changes.ts';
import { CONFIGURATION, HIDDEN, lookAtHome, lookAtTidied } from '../contract/frozen-home.ts';
import { FROZEN, replaceInEntries, startWorld, WHOLE } from '../contract/frozen-world.ts';
import { openApiText } from '../contract/openapi.ts';

const DAY_MS = 86_400_000;
const use = (tool: string, input: object) => call(tool, input, 'mcp__tools');
const turnOn = (entity_id: string) => use('home_call', { action: 'light.turn_on', target: { entity_id } });

/** An approval shows what is sensitive first, so the order of its diffs is not promised. */
const withSortedDiffs = (answer: object) =>
  JSON.parse(JSON.stringify(answer), (_, value) =>
    value?.format === 'diff' ? { ...value, text: value.text.split(/\n(?=--- )/).sort() } : value,
  );

describe.each(readdirSync(FROZEN).filter((name) => name.endsWith(WHOLE)))('%s', (archive) => {
  const parts = new AsyncDisposableStack();
  afterAll(() => parts.disposeAsync());
  const dir = stateFolder(parts);
  execFileSync('tar', ['--extract', '--no-same-owner', '--file', join(FROZEN, archive), '--directory', dir]);
  const read = (name: string) =>
    JSON.parse(readFileSync(join(dir, name), 'utf8').replaceAll('<workspaces>', join(dir, 'workspaces')));
  const { time, chat, turn, schedule, applied, waiting, tidied, untouched, home, answers } = read('record.json');

  let model: ScriptedModel;
  let bridge: Bridge;
  let ha: HomeAssistant;
  beforeAll(async () => {
    ({ model, bridge } = await startWorld(parts, new Date(Date.parse(time) + DAY_MS).toISOString(), { dir }));
    const config = join(dir, 'home-assistant');
    replaceInEntries(config, { '<url>': bridge.url, '<token>': bridge.token });
    ha = stopWith(parts, await startHomeAssistant({ dir: config, house: true, configuration: CONFIGURATION }));
    await until('the link', async () => (await bridge.get('/v1/home')).connected);
  });

  /** Gives the model's last request of a turn in the old chat. Nobody is there to approve anything. */
  async function continueChat(prompt: string, ...steps) {
    model.when(prompt, ...steps.map((step) => [step]), [say('Done')]);
    expect(await bridge.runTurn({ id: chat }, prompt)).toMatchObject({ status: 'completed' });
    return model.requestsFor(prompt).at(-1);
  }

  test('has an API that this version does not break', async () => {
    expect(breakingChanges(read('openapi.json'), JSON.parse(await openApiText()))).toEqual([]);
  });

  test.each(Object.keys(answers))('gives the same answer to %s', async (path) => {
    expect(withSortedDiffs(await bridge.get(path))).toMatchObject(withSortedDiffs(answers[path]));
  });

  test('has an audit log that still verifies', async () => {
    const { checks } = await bridge.get('/v1/checkup');
    expect(checks.find(({ id }) => id === 'audit_log')).toMatchObject({ status: 'pass' });
  });

  test('has an entry that links with its options, in a home that starting left alone', async () => {
    expect(await bridge.get('/v1/home')).toMatchObject({ connected: true, access: 'change' });
    expect(await lookAtHome(ha)).toEqual(home);
  });

  test('continues the chat from what Codex recorded', async () => {
    const { body } = await continueChat('And then?');
    // The Bridge can retell messages, but only Codex's own history has the commands and what they printed.
    const outputs = body.input.filter(({ type }) => type === 'function_call_output');
    expect(JSON.stringify(outputs)).toContain('Roses');
    expect(JSON.stringify(body.input).match(/Tulips are in: très bien 🌷/g)).toHaveLength(1);
  });

  test("keeps the chat's skill, grant and MCP server, and what was hidden", async () => {
    const echo = use('mcp_tools__echo', { message: 'hello' });
    const search = use('home_search', { domain: 'light' });
    const { raw, outputs } = await continueChat('Now $water them', turnOn('light.porch'), echo, search);
    expect(raw).toContain('Water at dawn.');
    expect(outputs[0]).toContain('"after":"on"');
    expect(outputs[1]).toContain('Echo: hello');
    expect(outputs[2]).toContain('light.hall');
    expect(outputs[2]).not.toContain(HIDDEN);
  });

  test('runs the schedule with its grant', async () => {
    model.when('Check the garden', [turnOn('light.hall')], [say('Lit')]);
    const { id } = await bridge.post(`/v1/schedules/${schedule}/run`);
    await until('the run to end', async () => (await bridge.get(`/v1/schedule-runs/${id}`)).ended_at);
    expect(model.requestsFor('Check the garden').at(-1).outputs[0]).toContain('"after":"on"');
  });

  test('approves the waiting proposal, and undoes it', async () => {
    const { hash } = answers[`/v1/home/changes/${waiting}`];
    await bridge.post(`/v1/approvals/${waiting}`, { decision: 'approve', hash });
    expect(await lookAtHome(ha)).toEqual({
      ...home,
      automations: home.automations.replace('00:10', '00:20'),
      scripts: home.scripts.replace('Open the shed', 'Unlock the shed'),
      dashboard: { views: [{ cards: [...home.dashboard.views[0].cards, { type: 'tile', entity: 'light.hall' }] }] },
      templates: 1,
      porch: { ...home.porch, name: 'Lantern' },
    });
    await bridge.post(`/v1/home/changes/${waiting}/undo`, {});
    expect(await lookAtHome(ha)).toEqual(home);
  });

  test('undoes the change to the home', async () => {
    expect(await bridge.get(`/v1/home/changes/${applied}/outcome`)).toMatchObject({ edited: [] });
    expect(await bridge.post(`/v1/home/changes/${applied}/undo`, {})).toMatchObject({ status: 'undone' });
    expect(await lookAtHome(ha)).toEqual(untouched);
  });

  // Release 0.1.0 had none of these kinds.
  if (tidied) {
    test('undoes a change to files, dashboards, registries and energy', async () => {
      for (const [part, now] of Object.entries(await lookAtTidied(ha))) expect(now).not.toEqual(tidied.before[part]);
      expect(await bridge.post(`/v1/home/changes/${tidied.id}/undo`, {})).toMatchObject({ status: 'undone' });
      expect(await lookAtTidied(ha)).toEqual(tidied.before);
    });
  }

  test("undoes the turn's changes to files", async () => {
    const { workspace } = await bridge.get(`/v1/chats/${chat}`);
    expect(readFileSync(join(workspace, 'bulbs.txt'), 'utf8')).toBe('Forty\n');
    await bridge.post(`/v1/turns/${turn}/undo`);
    expect(readFileSync(join(workspace, 'plan.txt'), 'utf8')).toBe('Roses\n');
    expect(existsSync(join(workspace, 'bulbs.txt'))).toBe(false);
  });
});
