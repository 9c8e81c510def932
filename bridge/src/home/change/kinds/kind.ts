import type * as z from 'zod';
import type { ChangedItem } from '../../../contract/home-changes.ts';
import { Refusal } from '../../../contract/refusal.ts';
import type { Home, HomeSnapshot } from '../../../link/home.ts';
import type { Config } from '../../model/config.ts';
import type { HomeFiles, ItemEdit } from '../../model/home-files.ts';
import type { Draft, Sources } from '../drafts.ts';
import type { Move, Side, Standing, Step } from '../steps.ts';

export interface Reach {
  home: Pick<Home, 'operation' | 'command' | 'works'>;
  files: HomeFiles;
}

export interface Description
  extends Pick<ChangedItem, 'kind' | 'title' | 'file' | 'line' | 'addresses' | 'irreversible' | 'restart'> {
  /** As its draft's. */
  address: unknown[];
  before: string | Config | null;
  after: string | Config | null;
  /** The entity that the item is now. */
  entityId?: string | undefined;
  warnings?: string[];
  sensitive?: string[];
}

/** A kind of change. Planning, the journal and Undo know kinds only through this. */
export interface Kind<S extends Step = Step, D extends Draft = Draft> {
  store: Step['store'];
  /** What `home_propose` takes, and the drafts that it stands for. They may be of other kinds. */
  asked?: Asked | Asked[];
  /** Two changes may each bring it, so it may be there already, and may stay. */
  isShared?: boolean;
  /** All of a batch's moves are applied by one call, which makes all or none. Otherwise each has its own. */
  isAtomic?: boolean;

  /** The entity id that a step changes, and what to. */
  renameOf?(step: S): [string, string] | undefined;
  /** The whole file that a step writes, and the side of its seal that the step moves to. */
  fileOf?(step: S): { path: string; sealed: string; side: Side };
  /** The YAML item that a step changes. */
  itemOf?(step: S): ItemEdit;
  /** The helpers, each `domain.id`, whose values a step may clamp or reset. */
  helpersOf?(step: S): string[];
  /** The drafts that carry these into whatever names them. Those that are `asked` for are changed in place. */
  follow?(drafts: D[], asked: Draft[], sources: Sources): Promise<Draft[]>;
  /** Puts a batch's drafts in the order in which they must be applied. */
  arrange?(drafts: D[]): D[];
  /** Has Home Assistant check each draft. Gives nothing for one that would change nothing. */
  check(drafts: D[], sources: Sources): Promise<(S | Refusal | undefined)[]>;
  /** Refuses a batch whose steps, of whatever kind, do not work together with this kind's. */
  checkTogether?(steps: Step[], sources: Sources): Promise<void>;
  /** `title` is the one that was proposed, though the step may be turned round by now. */
  describe(step: S, title: string, snapshot: HomeSnapshot): Description;
  /** What a person should know that only the home can tell, as it is now. It serves an Undo too. */
  examine?(step: S, sources: Sources, batch: Step[]): Promise<Pick<Description, 'warnings' | 'sensitive' | 'restart'>>;
  /** The same step with its sides exchanged. */
  turned(step: S): S;

  /** `expected` decides where both sides mean the same. */
  compare(steps: S[], expected: Side, reach: Reach): Promise<Standing[]>;
  /** For each step, whether something else in the home has changed so that its plan is no longer whole. */
  overtaken?(steps: S[], reach: Reach): Promise<boolean[]>;
  /** A step that is not `before`, made to start from what is there now. Nothing if it need not move. */
  overwrite(step: S, standing: Standing, reach: Reach): Promise<S | undefined>;
  /** What each move would lose that its step does not hold, or null. It comes back as `left` and `seen`. */
  note?(moves: Move<S>[], reach: Reach): Promise<unknown[]>;
  /** A compare-and-swap, which does nothing when repeated. `later` are the batch's moves that are yet to come. */
  apply(moves: Move<S>[], reach: Reach, later: Move[]): Promise<void>;
  /** Makes the moves take effect, and says what could not be kept. If `mustWork`, throws unless each item works. */
  confirm?(moves: Move<S>[], mustWork: boolean, reach: Reach, later: Move[]): Promise<string[]>;
}

export interface Asked<Input extends z.ZodObject = z.ZodObject> {
  /** Its description guides the model. The first sentence, a few words, stands in the index of kinds. */
  input: Input;
  /** `batch` has every change of the proposal, as it was asked for. */
  draft(change: z.infer<Input>, sources: Sources, batch: Config[]): Promise<Draft[]>;
}

export const asked = <Input extends z.ZodObject>(input: Input, draft: Asked<Input>['draft']): Asked => ({
  input,
  draft,
});

export function requireWorking({ home }: Sources, ...operations: string[]): void {
  const [reason] = operations.flatMap((name) => home.status.broken[name] ?? []);
  if (reason) throw new Refusal(409, 'operation_broken', `This kind of change is disabled. ${reason}`);
}

/** Home Assistant's "no" is an answer about one draft. A lost link is not. */
export function asAnswer(error: unknown): Refusal {
  if (error instanceof Refusal && error.status < 500) return error;
  throw error;
}
