import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { call, exec, hold, patch, script, viaScript } from '../../dev/service/model.ts';
import { consentStack, STYLES } from '../stack/consent.ts';

const { model, bridge, sql, begin, beginUnattended, play } = await consentStack();
const made = (chat) => existsSync(join(chat.workspace, 'made'));
const SEARCH = /"type":"web_search"|web__run/;
/** The tools on offer. In code mode they are described in the history, where the newest description counts. */
const toolsOf = ({ body }) =>
  JSON.stringify(
    body.tools ??
      body.input.findLast(
        ({ type, tools }) => type === 'additional_tools' && JSON.stringify(tools).includes('"name":"exec"'),
      ),
  );

describe.each(STYLES)('with $style', ({ model: slug, run, use }) => {
  test('denied tools are hidden and refused, and come back with the policy', async () => {
    const chat = await bridge.newChat({ model: slug, tool_policy: { profile: 'minimal', deny: ['memory_save'] } });
    const attempts = [run({ cmd: 'touch made' }), exec('touch made'), patch('*** Add File: made\n+x')];
    const narrow = await play(chat, [...attempts, use('memory_save', { text: 'The shed is red' })]);
    expect(made(chat)).toBe(false);
    expect((await bridge.get('/v1/notes')).items).toEqual([]);
    const hidden = [/("name":"|### `)exec_command/, /view_image/, /imagegen/, /memory_save/, SEARCH];
    for (const name of hidden) expect(toolsOf(narrow)).not.toMatch(name);
    expect(toolsOf(narrow)).toContain('memory_list');

    await bridge.patch(`/v1/chats/${chat.id}`, { tool_policy: null });
    const wide = await play(chat, [run({ cmd: 'touch made' })]);
    expect(made(chat)).toBe(true);
    for (const name of hidden) expect(toolsOf(wide)).toMatch(name);
  });

  test("a project's new policy stops a running turn, whatever its chat allows", async () => {
    const project = await bridge.post('/v1/projects', { name: 'Garden' });
    const chat = await bridge.newChat({ model: slug, project_id: project.id, tool_policy: { allow: ['shell'] } });
    const gap = hold();
    const { finish } = await begin(chat, [gap, run({ cmd: 'touch made' }), use('memory_list', {})]);
    await gap.reached;
    await bridge.patch(`/v1/projects/${project.id}`, { tool_policy: { deny: ['shell', 'memory'] } });
    gap.release();
    expect((await finish()).outputs).toEqual(Array(2).fill(expect.stringContaining('tool policy does not allow')));
    expect(made(chat)).toBe(false);
  });

  test('unattended work gets search only when its own policy names it', async () => {
    const chat = await bridge.newChat({ model: slug, tool_policy: { allow: ['web'] } });
    const offer = async (policy) => toolsOf(await (await beginUnattended(chat, policy)).finish());
    expect(await offer({ profile: 'full', allow: [], deny: [] })).not.toMatch(SEARCH);
    expect(await offer({ allow: ['web'], deny: [] })).toMatch(SEARCH);
  });

  test('search gives commands no network', async () => {
    const chat = await bridge.newChat({ model: slug });
    writeFileSync(
      join(chat.workspace, 'dial.sh'),
      `echo > /dev/tcp/127.0.0.1/${new URL(model.url).port} || echo offline`,
    );
    const request = await play(chat, [run({ cmd: 'bash dial.sh' })]);
    expect(toolsOf(request)).toMatch(SEARCH);
    expect(request.outputs.join()).toContain('offline');
  });
});

test('search opens no address that OpenAI has not stored already', async () => {
  const { body } = await play(await bridge.newChat({ model: 'gpt-5.5' }), []);
  expect(body.tools.find(({ type }) => type === 'web_search').external_web_access).toBe(false);
});

test("the hook knows Codex's names for search and images", async () => {
  const chat = await bridge.newChat();
  const gap = hold();
  const calls = [
    viaScript('web__run', { search_query: [{ q: 'tides' }] }),
    viaScript('image_gen__imagegen', { prompt: 'A shed' }),
    viaScript('view_image', { path: 'a.png' }),
  ];
  const { finish } = await begin(chat, [gap, ...calls]);
  await gap.reached;
  await bridge.patch(`/v1/chats/${chat.id}`, { tool_policy: { profile: 'minimal' } });
  gap.release();
  const output = (await finish()).outputs.join();
  for (const name of ['web search', 'image generation', 'image viewing'])
    expect(output).toContain(`does not allow ${name}`);
});

test('tools that only keep time or talk pass, and others that the Bridge does not know are refused', async () => {
  const harmless = [
    script('text(await tools.clock__curr_time({}))'),
    call('sleep', { duration_ms: 1 }, 'clock'),
    call('send_message_to_user_async', { message: 'Working' }),
  ];
  const { outputs } = await play(await bridge.newChat(), [...harmless, call('list_mcp_resources', {})]);
  expect(outputs.map((output) => output.includes('blocked'))).toEqual([false, false, false, true]);
});

test('every policy write refuses an unknown name, unless it is stored already', async () => {
  const project = await bridge.post('/v1/projects', { name: 'Attic' });
  const chat = await bridge.newChat();
  const tool_policy = { allow: [], deny: ['gone_tool'] };
  const paths = ['/v1/settings', `/v1/projects/${project.id}`, `/v1/chats/${chat.id}`];
  for (const [method, path] of [['POST', '/v1/chats'], ...paths.map((path) => ['PATCH', path])]) {
    expect((await bridge.request(method, path, { tool_policy })).body.error.code).toBe('unknown_tool');
  }
  const stored = JSON.stringify(tool_policy);
  sql('UPDATE projects SET tool_policy = ? WHERE id = ?', stored, project.id);
  sql('UPDATE chats SET tool_policy = ? WHERE id = ?', stored, chat.id);
  sql("REPLACE INTO settings VALUES ('tool_policy', ?)", stored);
  await bridge.restart();
  const deny = ['gone_tool', 'host'];
  for (const path of paths)
    expect((await bridge.patch(path, { tool_policy: { deny } })).tool_policy.deny).toEqual(deny);
  const { items } = await bridge.get('/v1/audit?q=gone_tool');
  expect(items.map(({ action }) => action)).toEqual(['policy.change', 'policy.change', 'settings.change']);
});

test('images are offered only to an account that has them', async () => {
  await bridge.signIn();
  const offer = async () => ({
    capability: (await bridge.get('/v1/capabilities')).image_generation.available,
    tool: toolsOf(await play(await bridge.newChat())).includes('imagegen'),
  });
  expect(await offer()).toEqual({ capability: true, tool: true });
  await bridge.post('/v1/account/logout');
  expect((await bridge.get('/v1/capabilities')).web_search.available).toBe(false);
  model.account.plan = 'free';
  await bridge.signIn();
  expect(await offer()).toEqual({ capability: false, tool: false });
});
