// Asking about the home as a proposal's files would leave it.
import type { Home } from '../../link/home.ts';
import type { Args, Operation } from '../../link/wire/requests.ts';

export type Overlay = NonNullable<Args<'file_effects'>['overlay']>;

/** Those that read blueprints or macros. */
const OVERLAID = new Set<Operation>(['blueprints_expand', 'references', 'rehearse']);

export function foreseen(home: Pick<Home, 'operation'>, overlay: Overlay = []): Pick<Home, 'operation'> {
  if (overlay.length === 0) return home;
  return {
    operation: (name, args, timeoutMs) =>
      home.operation(name, OVERLAID.has(name) ? Object.assign({ overlay }, args) : args, timeoutMs),
  };
}
