// Where the sandbox is not whole, nothing runs.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { App } from '../guest/app.ts';
import { model } from '../guest/app-client.ts';
import { check } from '../guest/suite.ts';

async function refusesTurns(app: App, cause: RegExp) {
  const health = await app.get('/v1/health');
  assert.equal(health.status, 'sandbox_unavailable');
  assert.match(health.cause.message, cause);
  const sent = await app.request('POST', `/v1/chats/${(await app.newChat()).id}/turns`, { text: 'Unconfined?' });
  assert.partialDeepStrictEqual(sent, { status: 503, body: { error: { code: 'sandbox_unavailable' } } });
  assert.deepEqual(model.requestsFor('Unconfined?'), []);
}

await check('with AppArmor off', async () => refusesTurns(await App.start({ apparmor: 'unconfined' }), /AppArmor/));

await check("with Docker's default profile", async () =>
  refusesTurns(await App.start({ apparmor: 'docker-default' }), /AppArmor|Permission denied/),
);

await check('without user namespaces', async () => {
  const limit = '/proc/sys/user/max_user_namespaces';
  const before = readFileSync(limit);
  writeFileSync(limit, '0');
  try {
    await refusesTurns(await App.start(), /namespace/);
  } finally {
    writeFileSync(limit, before);
  }
});
