import { expect, test } from 'vitest';
import { openDatabase } from '../store/migrate.ts';
import { auditSchema } from './head.ts';
import { auditHomeAccess } from './home-access.ts';
import { SignInAudit } from './sign-ins.ts';

function recorder() {
  const noted = [];
  const audit = { note: ({ action, subject }) => noted.push(`${action} ${subject}`) };
  return { db: openDatabase(':memory:', [auditSchema]), audit, taken: () => noted.splice(0) };
}

test('another account after a restart is a switch, and the same one is no news', () => {
  const { db, audit, taken } = recorder();
  for (const email of ['a@example.com', 'a@example.com', 'b@example.com']) {
    const signIns = new SignInAudit(db, audit);
    signIns.observe({ status: 'unknown', email: null });
    signIns.observe({ status: 'signed_in', email });
  }
  expect(taken()).toEqual(['account.sign_in a@example.com', 'account.switch From a@example.com to b@example.com']);
});

test("each change of the integration's settings is audited once, and a dropped link is none", () => {
  const { db, audit, taken } = recorder();
  const agent = { id: '1', name: 'Butler', kind: 'agent', control: true };
  const open = { connected: true, access: 'read', app_logs: ['zigbee'], assist: [agent] };
  const closed = { connected: true, access: 'off', app_logs: [], assist: [] };
  const see = (status) => {
    auditHomeAccess(db, audit)(status);
    return taken();
  };
  expect(see(open)).toEqual([
    'access.home Look, but change nothing',
    'access.log_add zigbee',
    'access.assist_add Butler, controlling what is exposed to Assist',
  ]);
  expect([...see({ ...closed, connected: false }), ...see(open)]).toEqual([]);
  expect(see({ ...open, assist: [{ ...agent, control: false }] })).toEqual([
    'access.assist_change Butler, with no tools',
  ]);
  expect(see(closed)).toEqual(['access.home Nothing', 'access.log_remove zigbee', 'access.assist_remove Butler']);
});
