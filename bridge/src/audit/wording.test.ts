import { expect, test } from 'vitest';
import { FEATURES } from '../app.ts';
import { titlesOf } from './actions.ts';
import { inWords } from './wording.ts';

const ID = '0b9f2c1e-1111-4222-8333-444455556666';
const names = {
  titles: titlesOf(FEATURES.auditWords),
  chat: () => 'Garden',
  project: (id) => (id === ID ? 'Shed' : undefined),
  grant: (key) => (key === 'home_domain:light' ? 'Control every light' : undefined),
};
const wordsOf = (entry) =>
  inWords(
    { actor: 'bridge', action: 'tool.call', subject: '', chat_id: null, verdict: null, outcome: null, ...entry },
    names,
  );

test('every action has a title of its own, and one from another version is still put in words', () => {
  const titles = [...names.titles.actions.keys()].map((action) => wordsOf({ action }).title);
  expect(titles.filter((title) => !/^[A-Z][A-Za-z' -]+$/.test(title))).toEqual([]);
  expect(new Set(titles).size).toBe(titles.length);
  expect(wordsOf({ action: 'garden.water_plants' }).title).toBe('Garden water plants');
});

test.each([
  ['grant.add', 'home_domain:light (chat)', 'Control every light, for one chat'],
  ['grant.revoke', 'home_domain:light', 'Control every light'],
  ['settings.change', '{"max_parallel_turns":2,"phones":["a"]}', 'Max parallel turns: 2; phones: 1 chosen'],
  ['policy.change', 'chat: {"tool_policy":{"deny":["web"]}}', 'Chat: tool policy: (deny: web)'],
  ['policy.change', 'chat: {"tool_policy":{"de…', 'chat: {"tool_policy":{"de…'],
  ['tool.call', 'home_call: light.turn_on', 'Action in the home: light.turn_on'],
  ['tool.call', 'exec_command: cat my_notes.txt', 'Command: cat my_notes.txt'],
  ['tool.call', 'HassTurnOn', 'Hass turn on'],
  ['tool.result', 'mcp_my_nas__list_files', 'MCP my nas, list files'],
  ['content.flag', 'home_history', 'Home history'],
  ['content.flag', 'AGENTS.md', 'AGENTS.md'],
  ['checkup.fix', 'token_storage', 'Token storage'],
  ['instructions.save', ID, 'Shed'],
  ['turn.undo', `${ID}: plan.txt`, 'plan.txt'],
  ['message.check', `turn ${ID}`, ''],
  ['file.delete', 'my_notes.txt', 'my_notes.txt'],
])('the subject of %s, %s, reads %j', (action, subject, shown) => {
  expect(wordsOf({ action, subject }).subject).toBe(shown);
});

test('the actor, chat, verdict and outcome are in words', () => {
  expect(wordsOf({ chat_id: ID, verdict: 'block', outcome: 'local_mcp_disabled' })).toMatchObject({
    actor: 'Codex Bridge',
    chat: 'Garden',
    verdict: 'Blocked',
    outcome: 'Local MCP disabled',
  });
});
