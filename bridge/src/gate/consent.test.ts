// The tools here are new to the gate, and know nothing of flags.
import { expect, test, vi } from 'vitest';
import { Feed } from '../events/feed.ts';
import { Approvals } from './approvals.ts';
import { Consent } from './consent.ts';
import { Gate } from './gate.ts';
import { type ConsentRequest, type Need, type PreparedCall, textResult } from './tool.ts';
import { toolsService } from './tools-service.ts';
import type { TurnContext } from './turn-context.ts';

const ADMIN = { id: 'admin', name: null, attended: true };
const FEEDING: ConsentRequest = { kind: 'pet', title: 'Feed', reasons: [], detail: { format: 'text', text: '20 g' } };

/** Calls a tool as Codex would, and denies whatever is asked. */
async function call(needs: Omit<PreparedCall, 'run'>, flagged: boolean, terms: Partial<TurnContext> = {}) {
  const run = vi.fn(async () => textResult('Fed'));
  const tool = { name: 'feed_cat', group: 'mcp', prepare: () => ({ ...needs, run }) };
  const catalogue = { permits: () => true, find: () => tool } as never;
  const grants = { isFlagged: () => flagged, unmet: (all: Need[]) => all };
  const audit = { record() {}, note() {} };
  const approvals = new Approvals(new Feed(), audit, grants as never, () => {});
  const gate = new Gate({
    catalogue,
    consent: new Consent(grants),
    approvals,
    audit,
    async beforeActing() {},
    async beforeWrite() {},
  });
  const asked: object[] = [];
  const { signal } = new AbortController();
  function waitFor<T>(person: Promise<T>) {
    asked.push(...approvals.list());
    for (const { id } of approvals.list()) approvals.decide(id, { decision: 'deny' }, ADMIN);
    return person;
  }
  const turn = { chatId: 'chat', actor: ADMIN, origin: { kind: 'chat' }, mode: 'auto', signal, waitFor, report() {} };
  gate.admit({ ...turn, ...terms } as never);
  const service = toolsService({ gate, catalogue, audit, screen: async () => undefined });
  await service.call(gate.capabilityOf('chat'), tool.name, { grams: 20 }, signal);
  return { ran: run.mock.calls.length > 0, asked };
}

const UNASKED = { ran: true, asked: [] };
const ASKED = { ran: false, asked: [expect.objectContaining(FEEDING)] };

test('a tool that alters something and says nothing of consent still asks in a flagged chat', async () => {
  expect(await call({ alters: true }, false)).toEqual(UNASKED);
  expect(await call({ alters: true }, true)).toMatchObject({
    ran: false,
    asked: [{ title: 'Use “feed cat”', detail: { text: '{\n  "grams": 20\n}' }, rememberable: null }],
  });
});

test.each(['in_every_mode', 'unless_ask_mode', 'in_attended_auto'] as const)('a flag ends %s', async (waived) => {
  const needs = { alters: false, consent: { ...FEEDING, waived } };
  expect(await call(needs, false)).toEqual(UNASKED);
  const flagged = await call(needs, true);
  expect(flagged).toEqual(ASKED);
  expect(flagged.asked[0]).not.toHaveProperty('waived');
});

test.each([
  [undefined, {}, ASKED],
  ['in_every_mode', { mode: 'ask' }, UNASKED],
  ['unless_ask_mode', { mode: 'read' }, UNASKED],
  ['unless_ask_mode', { mode: 'ask' }, ASKED],
  ['in_attended_auto', { mode: 'ask' }, ASKED],
  ['in_attended_auto', { origin: { kind: 'action' } }, ASKED],
] as const)('the waiver %s in a turn with %j', async (waived, terms, expected) => {
  expect(await call({ alters: false, consent: { ...FEEDING, waived } }, false, terms)).toEqual(expected);
});

test('a flagged chat may still look, and do what is exempt', async () => {
  expect(await call({ alters: false }, true)).toEqual(UNASKED);
  expect(await call({ alters: true, consent: 'exempt' }, true)).toEqual(UNASKED);
});
