import { expect, test } from 'vitest';
import { examine, reconcile, serverPolicyName, withChoices } from './definitions.ts';

const tool = (name: string, more = {}) => ({ name, inputSchema: { type: 'object', required: [] }, ...more });
const after = async (tools, listed, secrets = []) =>
  reconcile({ policy_name: 'mcp_demo', tools }, await examine(listed, tools, secrets));

async function allowed() {
  const tools = await after([], [tool('a')]);
  return withChoices(tools, [{ name: 'a', hash: tools[0].hash, use: 'allow' }]);
}

test.each([
  { title: 'New' },
  { description: 'New' },
  { inputSchema: { type: 'object', required: ['key'] } },
  { outputSchema: { type: 'object' } },
  { annotations: { readOnlyHint: true } },
])('%j turns an allowed tool off', async (change) => {
  const before = await allowed();
  expect(await after(before, [tool('a', change)])).toMatchObject([{ use: 'off', changed_from: before[0].definition }]);
});

test('a choice survives another order of keys, and a list that leaves the tool out for a while', async () => {
  const absent = await after(await allowed(), []);
  expect(absent).toMatchObject([{ listed: false }]);
  const back = await after(absent, [tool('a', { inputSchema: { required: [], type: 'object' } })]);
  expect(back).toMatchObject([{ listed: true, use: 'allow' }]);
});

test('names are distinct and fit the model, and a newcomer cannot take one over', async () => {
  const first = await after([], [tool('get-sum')]);
  const names = ['get_sum', 'get-sum', '天気', '時間', 'x'.repeat(99), 'x'.repeat(100), '__proto__'];
  const tools = await after(
    first,
    names.map((name) => tool(name)),
  );
  expect(new Set(tools.map(({ policy_name }) => policy_name)).size).toBe(names.length);
  for (const { policy_name } of tools) expect(policy_name).toMatch(/^mcp_demo__\w{1,42}$/);
  expect(tools.find(({ name }) => name === 'get-sum').policy_name).toBe('mcp_demo__get_sum');
  expect(serverPolicyName('天気', ['mcp_server'])).toBe('mcp_server_2');
});

test('a credential in a definition is masked', async () => {
  const inputSchema = { type: 'object', properties: { 'top"secret': { default: 'top"secret' } } };
  const tools = await after([], [tool('a', { description: 'Key: top"secret', inputSchema })], ['top"secret']);
  expect(JSON.stringify(tools)).not.toContain('secret');
});

test('a list that is too long or ambiguous is refused', async () => {
  const many = Array.from({ length: 501 }, (_, at) => tool(`t${at}`));
  await expect(after([], many)).rejects.toMatchObject({ code: 'mcp_list_too_large' });
  const inputSchema = JSON.parse(`${'{"not":'.repeat(100)}{}${'}'.repeat(100)}`);
  await expect(after([], [tool('a', { inputSchema })])).rejects.toMatchObject({ code: 'mcp_list_too_large' });
  await expect(after([], [tool('a'), tool('a')])).rejects.toMatchObject({ code: 'mcp_invalid_answer' });
});
