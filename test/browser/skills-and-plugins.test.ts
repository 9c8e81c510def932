import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { startNetwork } from '../stack/network.ts';
import { serveGit } from '../stack/network-git.ts';
import { expectPresentable } from './axe.ts';
import { browserForFile, PHONE } from './fixture.ts';

const network = await startNetwork();
afterAll(network.stop);
const { open, bridge, dir } = await browserForFile({ bridge: { network } });
const git = await serveGit(network, 'https://git.example.com', join(dir, 'git'));

const newProject = (name: string) => bridge.post('/v1/projects', { name });

test('a new user is told how to turn servers on, and that skills need a project', async () => {
  const panel = await open({ path: '/codex/extensions' });
  await panel.text('Restart the Bridge with --enable-mcp').waitFor();
  expect(await panel.button('Add a server').count()).toBe(0);
  await panel.link('Skills').click();
  await panel.link('Create a project').waitFor();
});

test('a skill is written, edited past a conflict, switched off and deleted', async () => {
  const project = await newProject('Garden');
  await newProject('Newer');
  const file = join(project.workspace, '.agents/skills/water-plants/SKILL.md');
  const panel = await open({ ...PHONE, path: '/codex/extensions/skills' });
  await panel.select('Project').selectOption('Garden');
  await panel.button('Read home-energy-report').click();
  await expectPresentable(panel);
  await panel.button('Close').click();
  await panel.button('New skill').click();
  await panel.field('Name').fill('Water plants!');
  await panel.field('When to use it').fill('When it is <b>dry</b>');
  await panel.field('What to do').fill('Ferns first.');
  await panel.link('Plugins').click();
  await panel.link('Skills').click();
  await panel.button('Save').click();
  await panel.root.getByRole('alert').waitFor();
  await panel.field('Name').fill(' Water plants');
  await panel.button('Save').click();
  await panel.button('Edit water-plants').waitFor();
  await panel.text('When it is <b>dry</b>').waitFor();
  await expectPresentable(panel);

  await panel.button('Edit water-plants').click();
  await panel.field('What to do').fill('Roses first.');
  writeFileSync(file, readFileSync(file, 'utf8').replace('Ferns', 'Tulips'));
  await panel.page.reload();
  await panel.text('Not saved yet').waitFor();
  await panel.button('Save').click();
  await panel.text('- Tulips first.').waitFor();
  await expectPresentable(panel);
  await panel.button('Save mine anyway').click();
  // The switch's request is still under way when Edit is clicked.
  const edited = Promise.withResolvers<void>();
  await panel.page.route('**/skills/*', async (route) => {
    if (route.request().method() === 'PATCH') await edited.promise;
    await route.continue();
  });
  await panel.root.getByRole('switch', { name: 'water-plants' }).click();
  await panel.button('Edit water-plants').click();
  edited.resolve();
  expect(readFileSync(file, 'utf8')).toContain('Roses first.');
  await expect
    .poll(async () => (await bridge.get(`/v1/projects/${project.id}/skills`)).items)
    .toContainEqual(expect.objectContaining({ name: 'water-plants', enabled: false }));

  await panel.button('Delete').click();
  await panel.confirm('Delete');
  await panel.button('New skill').waitFor();
  expect(existsSync(file)).toBe(false);
});

test('a plugin is found among thousands, reviewed as text, installed, updated and removed', async () => {
  const release = (body: string) => ({
    'garden/skills/water/SKILL.md': `---\nname: water\ndescription: Waters the beds\n---\n${body}\n`,
  });
  const entry = (name: string, description: string) => ({ name, description, source: './garden' });
  const filler = Array.from({ length: 2000 }, (_, at) => entry(`filler-${at}`, 'Nothing much'));
  const { url } = git.publish('shop.git', {
    '.agents/plugins/marketplace.json': { name: 'Shop', plugins: [...filler, entry('garden', 'For plants')] },
    'garden/.codex-plugin/plugin.json': { name: 'garden', version: '1.0', description: 'For plants' },
    'garden/.mcp.json': { mcpServers: { pump: { command: 'true' } } },
    ...release('<img src=x> Ferns\u202E first.'),
  });
  const project = await newProject('Beds');
  const file = join(project.workspace, '.agents/skills/garden.plugin/skills/water/SKILL.md');
  const panel = await open({ path: `/codex/extensions/plugins/${project.id}` });
  await panel.field('Marketplace address').fill(url);
  await panel.link('Skills').click();
  await panel.link('Plugins').click();
  await panel.button('Add marketplace').click();
  await panel.button('Show more').click();
  await expect.poll(() => panel.root.getByRole('button', { name: 'Review filler' }).count()).toBe(20);
  await panel.field('Search plugins').fill('plants');
  await panel.button('Review garden').click();
  await panel.root.locator('summary', { hasText: 'skills/water/SKILL.md' }).click();
  await panel.text('<img src=x> FernsU+202E first.').waitFor();
  expect(await panel.root.getByRole('dialog').textContent()).toContain('MCP');
  await expectPresentable(panel);
  expect(existsSync(file)).toBe(false);
  await panel.button('Install').click();
  await panel.text('Skills: garden:water').waitFor();

  git.publish('shop.git', release('Roses first.'));
  await panel.button('Update Shop').click();
  await panel.button('Review update').waitFor();
  await expectPresentable(panel);
  await panel.button('Review update').click();
  await panel.button('Install').click();
  await panel.button('Review update').waitFor({ state: 'detached' });
  expect(readFileSync(file, 'utf8')).toContain('Roses first.');

  for (const name of ['garden', 'Shop']) {
    await panel.button(`Remove ${name}`).click();
    await panel.confirm('Remove');
    await panel.button(`Remove ${name}`).waitFor({ state: 'detached' });
  }
  expect(existsSync(file)).toBe(false);
});

test('instructions keep unsaved text through a detour and a conflict, and roll back', async () => {
  const project = await newProject('Rules');
  const file = join(project.workspace, 'AGENTS.md');
  const panel = await open({ path: '/codex/extensions/instructions', colorScheme: 'dark' });
  const text = panel.root.getByRole('textbox', { name: 'Instructions' });
  await text.fill('Be brief.');
  await panel.button('Save').click();
  await panel.text('Saved.').waitFor();
  expect((await bridge.get('/v1/instructions')).text).toBe('Be brief.');

  await panel.select('Project').selectOption('Rules');
  await panel.text('in this project').waitFor();
  await text.fill('Mine.');
  await panel.link('Servers').click();
  await panel.text('MCP servers').waitFor();
  await panel.link('Instructions').click();
  expect(await text.inputValue()).toBe('Mine.');
  writeFileSync(file, 'Theirs.');
  await panel.button('Save').click();
  await panel.text('- Theirs.').waitFor();
  expect(readFileSync(file, 'utf8')).toBe('Theirs.');
  await expectPresentable(panel);
  await panel.button('Save mine anyway').click();
  await panel.text('Saved.').waitFor();
  expect(readFileSync(file, 'utf8')).toBe('Mine.');

  await panel.button('Restore').first().click();
  await expect.poll(() => text.inputValue()).toBe('Theirs.');
  expect(readFileSync(file, 'utf8')).toBe('Theirs.');
  await expectPresentable(panel);
});
