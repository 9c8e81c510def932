// Home Assistant stores a run's steps by path. Here they become a tree, in the order in which they ran.
import type { Result } from '../../../link/wire/requests.ts';
import { isConfig, listed } from '../../model/config.ts';

export type Trace = Result<'trace/get'>;

export type Step = Trace['trace'][string][number] & {
  /** What is written at its path. */
  config: unknown;
  parent: Step | undefined;
  children: Step[];
};

export const isAction = (path: string) => /(^action|sequence|then|else|default)\/\d+$/.test(path);

export const actionsIn = ({ children }: Step) => children.filter(({ path }) => isAction(path));

export const partsOf = ({ children }: Step): Step[] => children.flatMap((child) => [child, ...partsOf(child)]);

/** The step and all that hold it, from the inside out. */
export const lineageOf = (step: Step): Step[] => [step, ...(step.parent ? lineageOf(step.parent) : [])];

/** The configuration at a path such as `action/1/choose/0/conditions/0`. Keys may be plural, and lists of one bare. */
export function configAt(config: unknown, path: string): unknown {
  let found = config;
  // A trace puts a `condition` after `if`, which nobody writes.
  for (const part of path.replaceAll('/if/condition/', '/if/').split('/')) {
    if (part === 'entity_id') break;
    if (/^\d+$/.test(part)) found = listed(found)[Number(part)];
    else if (isConfig(found)) {
      // Each of these can be short for `conditions`.
      const shorthand = found.and ?? found.or ?? found.not ?? found.condition;
      found = found[`${part}s`] ?? found[part] ?? (part === 'conditions' ? shorthand : found);
    }
  }
  return found;
}

/** An action lies in an action, even if its path runs through that action's test. */
function holderOf(path: string, latest: Map<string, Step>): Step | undefined {
  for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) {
    const above = latest.get(path.slice(0, end));
    if (above && (isAction(above.path) || !isAction(path))) return above;
  }
  return undefined;
}

/** Every step, oldest first. Steps of one instant stay in the order in which their paths were first reached. */
export function stepsOf({ trace, config }: Trace): Step[] {
  const steps = Object.entries(trace)
    .flatMap(([path, runs]) => {
      const written = configAt(config, path);
      return runs.map((run): Step => ({ ...run, config: written, parent: undefined, children: [] }));
    })
    .sort((one, other) => Number(one.timestamp > other.timestamp) - Number(one.timestamp < other.timestamp));
  const latest = new Map<string, Step>();
  for (const step of steps) {
    step.parent = holderOf(step.path, latest);
    step.parent?.children.push(step);
    latest.set(step.path, step);
  }
  return steps;
}
