import { existsSync, lstatSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { exec, say } from '../../dev/service/model.ts';
import { bridgeForFile } from '../stack/fixture.ts';

const { model, bridge } = await bridgeForFile();
const WATER = { name: 'water', description: 'Plants: when # and how', body: 'Water the ferns first.' };

async function newProject() {
  const project = await bridge.post('/v1/projects', { name: 'Garden' });
  const skills = `/v1/projects/${project.id}/skills`;
  return {
    ...project,
    skills,
    instructions: `/v1/instructions?project_id=${project.id}`,
    chat: () => bridge.newChat({ project_id: project.id, model: 'gpt-5.5' }),
    skill: async (name) => (await bridge.get(skills)).items.find((skill) => skill.name === name),
    write(file, content) {
      const path = join(project.workspace, file);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content);
      return path;
    },
  };
}

const codeOf = async (method, path, body?) => (await bridge.request(method, path, body)).body.error?.code;
const put = async (path, body) => (await bridge.request('PUT', path, body)).body;
const save = async (path, text) => put(path, { text, revision: (await bridge.get(path)).revision });

async function heard(chat, prompt) {
  await bridge.runTurn(chat, prompt);
  return model.requests.at(-1).raw;
}
const lastListing = (raw) => raw.slice(raw.lastIndexOf('<skills_instructions>')).split('</skills_instructions>')[0];

test('a skill is created, used, edited and deleted, in its own project only', async () => {
  const [project, other] = [await newProject(), await newProject()];
  const made = await bridge.post(project.skills, { ...WATER, name: ' Water ' });
  expect(made).toMatchObject({ ...WATER, source: 'project', enabled: true, problem: null });
  const chat = await project.chat();
  expect(await heard(chat, 'Use $water')).toContain('Water the ferns first.');
  expect(await other.skill('water')).toBeUndefined();
  expect(await codeOf('DELETE', `${other.skills}/${made.id}`)).toBe('not_found');
  expect(await codeOf('POST', project.skills, WATER)).toBe('already_exists');
  expect(await codeOf('POST', project.skills, { ...WATER, name: '../up' })).toBe('invalid_request');

  const path = `${project.skills}/${made.id}`;
  const edit = { description: 'Plants', body: 'Start with the roses.', revision: made.revision };
  expect(await put(path, edit)).toMatchObject({ description: 'Plants', body: edit.body });
  expect(await codeOf('PUT', path, edit)).toBe('stale');
  expect(await heard(chat, 'Again $water')).toContain('Start with the roses.');
  await bridge.delete(path);
  expect(existsSync(join(project.workspace, '.agents/skills/water'))).toBe(false);
});

test('a switch reaches a loaded chat, outlives a restart and leaves other projects alone', async () => {
  const [project, other] = [await newProject(), await newProject()];
  const own = await bridge.post(project.skills, WATER);
  const chat = await project.chat();
  expect(lastListing(await heard(chat, 'Hello'))).toContain('water/SKILL.md');
  for (const { id } of [own, await project.skill('home-energy-report')]) {
    await bridge.patch(`${project.skills}/${id}`, { enabled: false });
  }
  const raw = await heard(chat, 'Use $water');
  expect(raw.includes(WATER.body)).toBe(false);
  expect(lastListing(raw)).not.toMatch(/water\/SKILL|home-energy-report/);
  expect((await bridge.get(`/v1/chats/${chat.id}/skills`)).items.map(({ name }) => name)).not.toContain('water');

  await bridge.restart();
  await bridge.waitForAccount('signed_in');
  expect((await project.skill('water')).enabled).toBe(false);
  expect(lastListing(await heard(await other.chat(), 'Hello'))).toContain('home-energy-report');
  await bridge.patch(`${project.skills}/${own.id}`, { enabled: true });
  expect(await heard(chat, 'Now $water')).toContain(WATER.body);
});

test('built-in skills can be named and read by a command, but not changed', async () => {
  const project = await newProject();
  const builtIn = (await bridge.get(project.skills)).items.filter(({ source }) => source === 'built_in');
  expect(builtIn).toHaveLength(5);
  const path = `${project.skills}/${builtIn[0].id}`;
  expect((await bridge.get(path)).body).toContain('home_traces');
  expect(await codeOf('DELETE', path)).toBe('skill_read_only');
  expect((await bridge.get(`${project.skills}/${(await project.skill('skill-creator')).id}`)).source).toBe('codex');
  model.when('figures honest', [exec('cat /etc/codex/skills/edit-home-dashboard/SKILL.md')], [say('Done')]);
  const raw = await heard(await project.chat(), 'Report with $home-energy-report');
  expect(raw).toContain('Keep the figures honest');
  expect(model.requests.at(-1).outputs[0]).toContain('Choose cards');
});

test('an edit keeps other fields, mends a broken skill, and never goes through a link', async () => {
  const [project, other] = [await newProject(), await newProject()];
  const kept = project.write(
    '.agents/skills/a/SKILL.md',
    '---\r\nname: a\r\ndescription: A\r\nlicense: MIT\r\n---\r\nText',
  );
  project.write('.agents/skills/a/inner/SKILL.md', 'No heading');
  const outside = other.write('b/SKILL.md', '---\nname: b\ndescription: B\n---\n');
  symlinkSync(dirname(outside), join(project.workspace, '.agents/skills/b'));
  expect(await project.skill('b')).toBeUndefined();
  expect(await codeOf('POST', project.skills, { ...WATER, name: 'b' })).toBe('already_exists');
  expect((await project.skill('inner')).problem).toBeTruthy();
  for (const name of ['a', 'inner']) {
    const path = `${project.skills}/${(await project.skill(name)).id}`;
    const { body, revision } = await bridge.get(path);
    expect(await put(path, { description: 'New', body, revision })).toMatchObject({ name, body, problem: null });
  }
  expect(readFileSync(kept, 'utf8')).toBe('---\nname: a\ndescription: New\nlicense: MIT\n---\n\nText');
  await bridge.delete(`${project.skills}/${(await project.skill('a')).id}`);
  expect(await project.skill('inner')).toBeDefined();

  symlinkSync(project.workspace, join(other.workspace, '.agents'));
  expect(await codeOf('POST', other.skills, WATER)).toBe('not_a_regular_file');
});

test('both AGENTS.md files reach a chat that is already open, and neither instructs the guardian', async () => {
  const project = await newProject();
  const chat = await project.chat();
  await bridge.runTurn(chat, 'Hello');
  await save('/v1/instructions', '\uFEFFAnswer in Dutch.');
  await save(project.instructions, 'Mind the cat.');
  expect(await heard(chat, 'And now?')).toMatch(/Answer in Dutch.*Mind the cat|Mind the cat.*Answer in Dutch/s);
  expect(readFileSync(join(bridge.data, 'codex/AGENTS.md'), 'utf8')).toBe('Answer in Dutch.');
  const given = model.guardian.requestsFor('And now?').map(({ body }) => JSON.stringify(body.input.slice(0, -1)));
  expect(given).toEqual([expect.not.stringMatching(/Dutch|Mind the/)]);
  await save('/v1/instructions', '');
});

test('of two saves from one revision one wins, and ten earlier versions can come back', async () => {
  const { instructions, id, workspace } = await newProject();
  const { revision } = await bridge.get(instructions);
  const codes = await Promise.all(['A', 'B'].map((text) => codeOf('PUT', instructions, { text, revision })));
  expect(codes.toSorted()).toEqual(['stale', undefined]);
  for (let number = 1; number <= 12; number++) await save(instructions, `Version ${number}`);
  const now = await bridge.get(instructions);
  expect(now.snapshots.map(({ start }) => start)).toEqual([11, 10, 9, 8, 7, 6, 5, 4, 3, 2].map((n) => `Version ${n}`));
  const back = { snapshot_id: now.snapshots[9].id, revision: now.revision };
  expect(await codeOf('POST', '/v1/instructions/rollback', back)).toBe('not_found');
  const after = await bridge.post(`/v1/instructions/rollback?project_id=${id}`, back);
  expect([readFileSync(join(workspace, 'AGENTS.md'), 'utf8'), after.snapshots[0].start]).toEqual([
    'Version 2',
    'Version 12',
  ]);
  await bridge.delete(`/v1/projects/${id}`);
  expect(await codeOf('GET', instructions)).toBe('not_found');
});

test('instructions that are not a small UTF-8 file are refused and left as they are', async () => {
  const { instructions, workspace, write } = await newProject();
  const { revision } = await bridge.get(instructions);
  const path = join(workspace, 'AGENTS.md');
  expect(await codeOf('PUT', instructions, { text: 'é'.repeat(600_000), revision })).toBe('file_too_large');
  expect(await codeOf('PUT', instructions, { text: '\ud800', revision })).toBe('not_utf8');
  const faults = [
    ['not_utf8', () => write('AGENTS.md', Buffer.from('\uFEFFHi', 'utf16le'))],
    ['file_too_large', () => write('AGENTS.md', 'x'.repeat(1024 * 1024 + 1))],
    ['not_a_regular_file', () => symlinkSync(write('other.md', 'Other'), path)],
    ['not_a_regular_file', () => mkdirSync(path)],
  ] as const;
  for (const [code, make] of faults) {
    make();
    const { ino, size } = lstatSync(path);
    expect([await codeOf('GET', instructions), await codeOf('PUT', instructions, { text: 'x', revision })]).toEqual([
      code,
      code,
    ]);
    expect(lstatSync(path)).toMatchObject({ ino, size });
    rmSync(path, { recursive: true });
  }
});
