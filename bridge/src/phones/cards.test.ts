import { expect, test, vi } from 'vitest';
import { approvalCard, changeCard, questionCard } from './cards.ts';
import { Viewers } from './viewers.ts';

const titles = ({ buttons }) => buttons.map(({ title }) => title);
const command = (text: string) => ({ kind: 'command', title: 'Run', reasons: [], detail: { format: 'command', text } });
const part = (...labels: string[]) => ({ id: 'a', text: 'Which?', options: labels.map((label) => ({ label })) });

test.each([
  ['host access', { ...command('uptime'), kind: 'host' }],
  ['a schedule', { ...command('Daily'), kind: 'schedule' }],
  ['a picture', { ...command('click'), image: 'data:image/png;base64,' }],
  ['a long command', command('x'.repeat(500))],
  ['a credential', command('mysql --password=hunter2000')],
  ['reversed text', command('echo \u202Eabc')],
])('%s is approved only on its card', (_what, approval) => {
  const card = approvalCard(approval);
  expect(titles(card)).toEqual(['Deny']);
  expect(card.message).toBe('Run\nTap to review it.');
});

test("an MCP server's tool is approved with all its arguments in view", () => {
  const card = approvalCard({
    ...command(''),
    kind: 'mcp',
    detail: { format: 'json', text: '{\n  "tool": "ping"\n}' },
  });
  expect([card.message, titles(card)]).toEqual(['Run\n{ "tool": "ping" }', ['Approve', 'Deny']]);
});

test.each([
  [[part()], ['Reply']],
  [[part('A', 'B', 'C')], ['A', 'B', 'C']],
  [[part('A', 'B', 'C', 'D')], ['Reply']],
  [[part('A'), part('B')], []],
])('a question fits three buttons: %#', (parts, expected) => {
  expect(titles(questionCard({ parts }))).toEqual(expected);
});

test('a tab that falls silent stops counting as a viewer', ({ onTestFinished }) => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const left = vi.fn();
  const viewers = new Viewers(left);
  for (let renewals = 0; renewals < 3; renewals++) {
    viewers.set('tab', 'chat');
    vi.advanceTimersByTime(40_000);
  }
  expect([viewers.has('chat'), left.mock.calls.length]).toEqual([true, 0]);
  vi.advanceTimersByTime(5000);
  expect([viewers.has('chat'), left.mock.calls.length]).toEqual([false, 1]);
});

test('a big change says how big it is, and can be approved only in the panel', () => {
  expect(changeCard({ title: 'Ids', gist: '126 edits, all alike.' })).toMatchObject({
    message: 'Ids\n126 edits, all alike.\nTap to review it.',
    buttons: [],
  });
  expect(changeCard({ title: 'One id' }).message).toBe('One id\nTap to review it.');
});
