import { expect, test } from 'vitest';
import { browserForFile, PHONE } from './fixture.ts';

const { open, model, bridge } = await browserForFile({ signIn: false });
Object.assign(model.account, { plan: 'enterprise', policy: { requirements: '[features]\nhooks = false' } });

test('the panel names a policy that would lift the gate, and signing out recovers', async () => {
  const panel = await open();
  await panel.button('Sign in with ChatGPT').click();
  await panel.text('features.hooks').first().waitFor();
  await panel.button('Sign out').waitFor();

  await bridge.restart();
  const phone = await open(PHONE);
  await phone.text('features.hooks').first().waitFor();
  await phone.button('Sign out').waitFor();
  await phone.button('Sign out').click();
  model.account.plan = 'plus';
  await phone.button('Sign in with ChatGPT').click();
  await bridge.waitForAccount('signed_in');
  expect((await bridge.runTurn(await bridge.newChat(), 'Hello')).status).toBe('completed');
});
