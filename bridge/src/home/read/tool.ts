import * as z from 'zod';
import { Refusal } from '../../contract/refusal.ts';
import { type PreparedCall, type Tool, textResult } from '../../gate/tool.ts';
import type { HomeSnapshot } from '../../link/home-snapshot.ts';
import type { Command, Operation } from '../../link/wire/requests.ts';

/** A tool, and the commands and operations of Home Assistant without which it is of no use. */
export interface ReadTool {
  tool: Tool;
  uses: (Command | Operation)[];
}

export const Ids = z.array(z.string()).min(1).max(20).describe('Up to 20');

/** A call that only looks, and so needs no consent. */
export const look = (subject: string, read: () => Promise<unknown>): PreparedCall => ({
  alters: false,
  subject,
  run: async () => textResult(await read()),
});

export function stateOf({ states }: HomeSnapshot, entityId: string) {
  const state = states.get(entityId);
  if (state) return state;
  throw new Refusal(404, 'unknown_entity', `There is no entity ${entityId}. Find its id with home_search.`);
}

/** Six significant digits, but never fewer than three decimals, so that a meter's reading stays whole. */
export const rounded = (value: number) => Number(Math.abs(value) < 100 ? value.toPrecision(6) : value.toFixed(3));

export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/** The groups of `items`, the largest first. */
export const largestFirst = <Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key) =>
  [...Map.groupBy(items, keyOf)].sort(([, a], [, b]) => b.length - a.length);
