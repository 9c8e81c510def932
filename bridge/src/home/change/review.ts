import { structuredPatch } from 'diff';
import { stringify } from 'yaml';
import type { ChangedItem } from '../../contract/home-changes.ts';
import { type Config, domainOf, isConfig, someOf } from '../model/config.ts';
import { makes } from '../model/item-entities.ts';
import type { Renames } from '../model/renames.ts';
import { type Sources, slip } from './drafts.ts';
import { kindOf } from './kinds/index.ts';
import type { Description } from './kinds/kind.ts';
import type { Planned } from './proposals.ts';
import { boardEditsIn } from './review/boards.ts';
import { notesOnCards } from './review/cards.ts';
import { type Checked, editsIn } from './review/edits.ts';
import { effectsOf, type FileEffects, toldOfFile } from './review/file-effects.ts';
import { leftBehind } from './review/left-behind.ts';
import { marksOf } from './review/marks.ts';
import { verdictsOn } from './review/verdicts.ts';

const MOST_SLIPS_TOLD = 60;

export type { Checked };

function diffOf(before: string | null, after: string | null, firstLine = 1): string {
  const whole = (text: string | null) => (text ? text.replace(/\n?$/, '\n') : '');
  // An item is short, and reads best whole.
  const { hunks } = structuredPatch('', '', whole(before), whole(after), '', '', { context: 12 });
  const range = (start: number, lines: number) => `${lines && start + firstLine - 1},${lines}`;
  return hunks
    .flatMap((hunk) => [
      `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
      ...hunk.lines,
    ])
    .join('\n');
}

function headingOf({ draft, step }: Checked, { snapshot }: Sources, examined?: Partial<Description>) {
  const described = { ...kindOf(step).describe(step, 'title' in draft ? draft.title : '', snapshot), ...examined };
  const { address, entityId, before, after, warnings = [], sensitive = [], ...shown } = described;
  const text = (side: typeof before) =>
    isConfig(side) ? stringify(side, { lineWidth: 0, aliasDuplicateObjects: false }) : side;
  return { ...shown, diff: diffOf(text(before), text(after), shown.line ?? 1), warnings, sensitive };
}

/** An automation that is switched on starts to do all that it says. */
async function wokenBy(checked: Checked[], { files, snapshot }: Sources): Promise<Map<Checked, Config | null>> {
  const wakers = checked.filter(
    ({ draft, step }) =>
      step.store === 'entity' && step.after?.enabled && domainOf(draft.entityId ?? '') === 'automation',
  );
  const items = wakers.length > 0 ? await files.list('automation') : [];
  return new Map(
    wakers.map((each) => [
      each,
      items.find((item) => makes(item, each.draft.entityId ?? '', snapshot))?.config ?? null,
    ]),
  );
}

/** Each kind of question is asked once for the whole batch. */
async function examine(checked: Checked[], effects: FileEffects, renames: Renames, sources: Sources) {
  const boards = await boardEditsIn(checked, sources);
  const edits = editsIn(effects.subjects, renames, boards);
  const [verdicts, users, woken, cards] = await Promise.all([
    verdictsOn(edits, effects, sources),
    leftBehind(effects.subjects, sources),
    wokenBy(checked, sources),
    notesOnCards(boards, sources),
  ]);
  const steps = checked.map(({ step }) => step);
  const examined = await Promise.all(steps.map((step) => kindOf(step).examine?.(step, sources, steps)));
  // A card acts only when somebody taps it.
  const acting = [
    ...edits.filter(({ kind }) => kind !== 'dashboard'),
    ...[...woken].map(([of, after]) => ({ of, kind: 'automation', after })),
  ];
  const marks = await marksOf(acting, effects, sources);
  return checked.map((each, at) => {
    const told = (said: (of: Checked) => string[] | undefined) => [
      ...(said(each) ?? []),
      ...toldOfFile(each, effects, said),
    ];
    const onCards = cards.get(each);
    const refusals = [...told((of) => verdicts.get(of)?.refusals), ...(onCards?.refusals ?? [])];
    const warnings = [...told((of) => verdicts.get(of)?.warnings), ...(onCards?.warnings ?? [])];
    const heading = headingOf(each, sources, examined[at]);
    const item: ChangedItem = {
      ...heading,
      ...(onCards?.addresses.length && {
        addresses: [...new Set([...(heading.addresses ?? []), ...onCards.addresses])],
      }),
      sensitive: [...heading.sensitive, ...(onCards?.sensitive ?? []), ...told((of) => marks.get(of))],
      warnings: [
        ...refusals,
        ...warnings,
        ...heading.warnings,
        ...told((of) => users.get(of)),
        ...(effects.notes.get(each) ?? []),
      ],
      replay: null,
    };
    return { step: each.step, item, refusals };
  });
}

/** What a person should know about each step before deciding. It refuses nothing, so it serves an Undo. */
export async function review(checked: Checked[], renames: Renames, sources: Sources): Promise<Planned[]> {
  const effects = await effectsOf(checked, sources);
  return (await examine(checked, effects, renames, sources)).map(({ step, item }) => ({ step, item }));
}

/** The same, but what is new and can never work goes back to the model, all at once. */
export async function reviewProposal(
  checked: Checked[],
  effects: FileEffects,
  renames: Renames,
  sources: Sources,
): Promise<Planned[]> {
  const examined = await examine(checked, effects, renames, sources);
  const faulty = examined.filter(({ refusals }) => refusals.length > 0);
  if (faulty.length === 0) return examined.map(({ step, item }) => ({ step, item }));
  const notes = faulty.flatMap(({ item, refusals }) =>
    item.warnings.map((text) => ({ title: item.title, text: refusals.includes(text) ? text : `Also check: ${text}` })),
  );
  const lines = [...Map.groupBy(notes, ({ text }) => text)].map(
    ([text, places]) =>
      `- ${someOf(
        places.map(({ title }) => title),
        3,
      )}: ${text}`,
  );
  const more = lines.length > MOST_SLIPS_TOLD ? [`And ${lines.length - MOST_SLIPS_TOLD} more.`] : [];
  const heading = 'Nothing was proposed. Home Assistant would load this, but it can never work:';
  throw slip([heading, ...lines.slice(0, MOST_SLIPS_TOLD), ...more].join('\n'));
}
