import { expect, test } from 'vitest';
import { homeForFile } from '../stack/fixture.ts';
import { expectAccessible } from './axe.ts';
import { chromiumForFile } from './fixture.ts';

const { ha, ws, setOptions } = await homeForFile();
const open = await chromiumForFile(ha);

test('an administrator sees an entity as Codex does, and learns that one is hidden', async () => {
  const { label_id } = await ws<{ label_id: string }>({ type: 'config/label_registry/create', name: 'Unseen' });
  await ws({ type: 'config/entity_registry/update', entity_id: 'lock.front_door', labels: [label_id] });
  await setOptions({ access: 'read', hidden_label: label_id });
  const panel = await open({ path: '/codex/security/privacy' });
  async function show(id: string, answer: RegExp) {
    await panel.root.getByLabel('Entity', { exact: true }).fill(id);
    await panel.button('Show').click();
    await panel.text(answer).waitFor();
  }

  await show('Front door', /Choose an entity from the list/);
  await show('lock.front_door', /lock.front_door is hidden from Codex/);
  await show('camera.porch', /Codex can read camera.porch/);
  expect(await panel.root.locator('cb-entity-view pre').textContent()).toContain('"access_token": "[redacted]"');
  await expectAccessible(panel.page);
});
