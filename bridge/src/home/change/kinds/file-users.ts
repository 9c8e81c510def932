// A blueprint or a macro may have gained users since its change was reviewed.
import { Refusal } from '../../../contract/refusal.ts';
import type { Result } from '../../../link/wire/requests.ts';
import { someOf } from '../../model/config.ts';
import type { Side } from '../steps.ts';
import type { Reach } from './kind.ts';

type Effect = Result<'file_effects'>['effects'][number];

interface Written {
  path: string;
  sealed: string;
  side: Side;
  users: string[] | undefined;
}

const SHARED = /^(?:blueprints|custom_templates)\//;

const nameOf = ({ id, after }: Effect) => String(after?.alias ?? after?.name ?? id);

export const userKeyOf = (effect: Effect) => `${effect.kind} ${effect.id ?? nameOf(effect)}`;

/** For each file, the users that its review did not see, and whether a hidden one would be changed. */
export async function unseenUsers(files: Written[], { home }: Pick<Reach, 'home'>) {
  const overlay = files.map(({ sealed, side }) => ({ sealed, side }));
  const isShared = files.some(({ path }) => SHARED.test(path));
  const { effects = [], refusals = [] } = isShared ? await home.operation('file_effects', { overlay }) : {};
  return files.map(({ path, users = [] }) => ({
    users: effects.filter((each) => each.through === path && each.is_altered && !users.includes(userKeyOf(each))),
    isHidden: refusals.some(({ file, code }) => file === path && code === 'hidden_entity'),
  }));
}

/** An Undo or a redo may alter such a user, as its preview says, but not break it. */
export async function refuseBreaking(files: (Written & { isDeleted: boolean })[], reach: Pick<Reach, 'home'>) {
  const unseen = await unseenUsers(files, reach);
  const reasons = unseen.flatMap(({ users, isHidden }, at) => [
    ...users.flatMap((each) => (each.objection ? `The ${each.kind} “${nameOf(each)}”: ${each.objection}` : [])),
    ...(isHidden && files[at]?.isDeleted && SHARED.test(files[at].path)
      ? [`Something that is hidden from Codex uses ${files[at].path}.`]
      : []),
  ]);
  if (reasons.length > 0)
    throw new Refusal(409, 'stale', `That would break what has come to use it. ${someOf(reasons, 3)}`);
}
