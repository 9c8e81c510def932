// What an item could do that a person should be told of, also within its blueprint.
import { posix } from 'node:path';
import { sensitiveIn } from '../../check/sensitive.ts';
import { blueprintsOf } from '../../check/slips/slips.ts';
import { type Config, isConfig } from '../../model/config.ts';
import { foreseen } from '../../model/overlay.ts';
import type { Sources } from '../drafts.ts';
import type { Checked, Edit } from './edits.ts';
import type { FileEffects } from './file-effects.ts';

export const hasProposedBlueprint = (kind: string, { use_blueprint: used }: Config, { paths }: FileEffects): boolean =>
  isConfig(used) && paths.has(posix.join('blueprints', kind, String(used.path)));

export async function marksOf(
  edits: Pick<Edit, 'of' | 'kind' | 'after'>[],
  effects: FileEffects,
  { home, snapshot }: Sources,
) {
  const acting = edits.flatMap(({ of, kind, after }) => (after ? { of, kind, config: after } : []));
  const blueprints = await blueprintsOf(acting, foreseen(home, effects.overlay));
  const marks = new Map<Checked, string[]>();
  for (const each of acting) {
    const { use_blueprint, ...own } = each.config;
    const blueprint = blueprints.get(each)?.config;
    // That a blueprint does more than is shown is no news when the card shows it.
    const isShown = blueprint && hasProposedBlueprint(each.kind, each.config, effects);
    marks.set(each.of, sensitiveIn([{ ...blueprint, ...own }, isShown ? {} : { use_blueprint }], snapshot));
  }
  for (const { of, after } of effects.contents) {
    marks.set(
      of,
      sensitiveIn(after, snapshot).map((text) =>
        text.replace('a template chooses at the time', 'an input or a template chooses'),
      ),
    );
  }
  return marks;
}
