import type { ItemEdit } from '../model/home-files.ts';
import { entitiesOf, templateNameOf } from '../model/item-entities.ts';
import type { StoredStep } from '../model/stored.ts';

export interface YamlStep {
  store: 'yaml';
  edit: ItemEdit;
  /** Set when the sealed edit runs the other way. */
  isTurned?: boolean;
}

/** A kind with a step of another shape adds it here, by declaration merging. */
export interface Steps {
  yaml: YamlStep;
  stored: StoredStep;
}

/** One item's old and new content, as plain JSON. Its `store` names its kind. */
export type Step = Steps[keyof Steps] & {
  /** Those that a file alters, also through a blueprint or a macro. */
  affects?: Runnable[];
};
export type Side = 'before' | 'after';
export type Standing = Side | 'changed';

export interface Move<S = Step> {
  step: S;
  to: Side;
  /** Of the item in its change. The journals of release 0.1.0 have none. */
  index?: number;
  /** What the kind noted as this move began. */
  left?: unknown;
  /** What it noted when the step last left the side that it now moves to. */
  seen?: unknown;
  /** The values of its helpers, sealed: as this move began, and once its batch is done, as it left them. */
  values?: string | undefined;
  /** Those of the move that this one reverses. */
  valuesSeen?: string | undefined;
  /** Set when it puts back what a failed batch did. */
  isTakeBack?: boolean;
}

/** An automation or script that a step leaves in place. Traces are kept by id. */
interface Runnable {
  kind: 'automation' | 'script';
  id: string | undefined;
  name: string;
}

export function runnablesIn(edit: ItemEdit | undefined): Runnable[] {
  if (!edit?.afterConfig || (edit.kind !== 'automation' && edit.kind !== 'script')) return [];
  const id = edit.kind === 'script' ? edit.ref : edit.afterConfig.id;
  return [{ kind: edit.kind, id: id == null ? undefined : String(id), name: nameOf(edit) }];
}

export const opposite = (side: Side): Side => (side === 'after' ? 'before' : 'after');

/** A sealed edit keeps its direction when its step is turned round. */
export const sealedSide = ({ isTurned }: { isTurned?: boolean }, side: Side) => (isTurned ? opposite(side) : side);

export function nameOf(edit: ItemEdit): string {
  const config = edit.afterConfig ?? edit.beforeConfig ?? {};
  if (edit.kind === 'template') return templateNameOf(config);
  return entitiesOf(edit, config)[0]?.name ?? `${edit.file}, line ${edit.line}`;
}
