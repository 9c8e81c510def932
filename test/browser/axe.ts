import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { AxeResults } from 'axe-core';
import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import type { Panel } from './panel.ts';

const SOURCE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

/** Fails on any serious or critical finding in the panel as it stands. Home Assistant's own frame is left out. */
export async function expectAccessible(page: Page): Promise<void> {
  await page.evaluate(`${SOURCE}; null`);
  const { violations } = await page
    .locator('codex-bridge-panel')
    .evaluate((panel): AxeResults => window.axe.run(panel, { resultTypes: ['violations'] }));
  const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  expect(serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`))).toEqual(
    [],
  );
}

/** Accessible, and nothing sticks out of a card or a dialog. */
export async function expectPresentable(panel: Panel): Promise<void> {
  await expectAccessible(panel.page);
  const overflowing = await panel.root
    .locator('.card, dialog[open], .page nav')
    .evaluateAll((all) => all.filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.textContent));
  expect(overflowing).toEqual([]);
}
