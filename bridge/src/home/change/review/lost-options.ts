import { type Prospect, quoted, type Slip } from '../../check/slips/slip.ts';
import { slipsIn } from '../../check/slips/slips.ts';
import { listed } from '../../model/config.ts';
import type { Item } from '../../model/items.ts';
import type { Sources } from '../drafts.ts';
import type { Edit } from './edits.ts';

/** For each edit that takes options from a helper, which of the other items still wait for one, or choose it. */
export async function usersOfLostOptions(edits: Edit[], others: Item[], prospect: Prospect, { home }: Sources) {
  const losers = edits.flatMap((edit) => {
    const [id, kept] = [edit.of.draft.entityId, listed(edit.after?.options)];
    const lost = listed(edit.before?.options).filter((option) => !kept.includes(option));
    return id && lost.length > 0 ? { edit, id, lost } : [];
  });
  const users = others.filter(({ text }) => losers.some(({ id }) => text.includes(id)));
  const slips = await slipsIn(users, home, prospect);
  return new Map(
    losers.map(({ edit, id, lost }): [Edit, Slip[]] => [
      edit,
      users.flatMap(({ kind, name }, at) =>
        (slips[at] ?? [])
          .filter(({ about: [entity, value] }) => entity === id && lost.includes(value))
          .map(({ about }): Slip => {
            const text = `The ${kind} ${quoted(name)} still uses the option ${quoted(about[1])}.`;
            return { grade: 'doubtful', text, about };
          }),
      ),
    ]),
  );
}
