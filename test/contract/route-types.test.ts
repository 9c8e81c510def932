import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ROUTE_TYPES_FILE, routeTypesText } from './route-types.ts';

test('the panel’s route types are up to date', async () => {
  expect(readFileSync(ROUTE_TYPES_FILE, 'utf8'), 'Run script/openapi').toBe(await routeTypesText());
});
