import { isDeepStrictEqual } from 'node:util';
import type { Replay } from '../../../contract/home-insight.ts';
import { replay } from '../../check/replay.ts';
import type { Config } from '../../model/config.ts';
import type { Sources } from '../drafts.ts';
import { unlessRefused } from '../follow-renames.ts';
import type { Checked, Edit } from './edits.ts';

/** Each one reads a week of history. */
const MOST_REPLAYS = 3;

const triggersOf = (config: Config | null) => config?.triggers ?? config?.trigger;

/** In a larger batch, only the first few automations whose triggers change are replayed. */
export async function replaysOf(edits: Edit[], { home }: Sources): Promise<Map<Checked, Replay | undefined>> {
  const all = edits.filter(({ kind }) => kind === 'automation');
  const retimed = all.filter(({ before, after }) => !isDeepStrictEqual(triggersOf(before), triggersOf(after)));
  const chosen = all.length > MOST_REPLAYS ? retimed.slice(0, MOST_REPLAYS) : all;
  const replays = await Promise.all(
    chosen.map(({ before, after }) => replay(home, before, after).catch(unlessRefused)),
  );
  return new Map(chosen.map(({ of }, index) => [of, replays[index]]));
}
