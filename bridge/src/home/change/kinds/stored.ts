import { isDeepStrictEqual } from 'node:util';
import type { Config } from '../../model/config.ts';
import { readStored, type StoredStep } from '../../model/stored.ts';
import { type Sources, type StoredDraft, slip } from '../drafts.ts';
import { asAnswer, type Kind, requireWorking } from './kind.ts';

export type StoredKind = Kind<StoredStep, StoredDraft>;

async function checked({ step }: StoredDraft, sources: Sources): Promise<StoredStep | undefined> {
  requireWorking(sources, 'stored_swap');
  if (isDeepStrictEqual(step.before, step.after)) return undefined;
  if ((await sources.home.operation('stored_state', step)) === 'before') return step;
  throw slip('This holds a secret or something hidden from Codex, so a person has to change it.');
}

/** What is alike for all that Home Assistant stores itself. */
export const stored: Omit<StoredKind, 'store'> = {
  async check(drafts, sources) {
    const steps = [];
    for (const draft of drafts) steps.push(await checked(draft, sources).catch(asAnswer));
    return steps;
  },
  describe: ({ store, target, before, after }, title) => ({
    ...{ title, before, after },
    kind: 'entity',
    file: null,
    line: null,
    address: [store, ...Object.values(target)],
  }),
  turned: (step) => ({ ...step, before: step.after, after: step.before }),

  async compare(steps, _expected, { home }) {
    const standings: Awaited<ReturnType<StoredKind['compare']>> = [];
    for (const step of steps) standings.push(await home.operation('stored_state', step));
    return standings;
  },
  overwrite: async (step, standing, { home }) =>
    standing === 'changed' ? { ...step, before: await readStored(home, step) } : undefined,
  async apply(moves, { home }) {
    for (const { step, to } of moves) await home.operation('stored_swap', { ...step, to });
  },
};

/** A title that starts with what the step does, which a turned step does the other way. */
export const withVerb = (title: string, verb: string): string => title.replace(/^\w+/, verb);

/** A step of only those fields that really change, or none. */
export async function differences(
  store: 'entity' | 'device' | 'place',
  target: Config,
  wantedOf: (now: Config) => Config,
  { home }: Sources,
) {
  const now = (await readStored(home, { store, target })) ?? {};
  const wanted = wantedOf(now);
  const names = Object.keys(wanted).filter(
    (name) => wanted[name] !== undefined && !isDeepStrictEqual(wanted[name], now[name]),
  );
  const pick = (from: Config) => Object.fromEntries(names.map((name) => [name, from[name]]));
  return names.length > 0 ? { store, target, before: pick(now), after: pick(wanted) } : undefined;
}

export const settingTitle = (subject: string, after: Config): string =>
  `Set the ${Object.keys(after).join(' and ')} of ${subject}`;
