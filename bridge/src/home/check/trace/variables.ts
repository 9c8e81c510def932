// The variables that a step's templates name, as they stood then.
import { isConfig, isTemplate } from '../../model/config.ts';
import { isAction, lineageOf, partsOf, type Step } from './steps.ts';

/** A quoted text, which is passed over, or a name with the fields that follow it. */
const NAME = /'[^']*'|"[^"]*"|(?<![\w.])([a-z_]\w*(?:\.\w+|\[(?:'[^']*'|"[^"]*"|\d+)\])*)/gi;

export function textsIn(config: unknown): string[] {
  if (typeof config === 'string') return [config];
  return typeof config === 'object' && config ? Object.values(config).flatMap(textsIn) : [];
}

/** Each step holds what differs from the step before. An action is noted when it ends, and a test when it begins. */
function variablesAt(step: Step, steps: Step[]): Record<string, unknown> {
  const variables: Record<string, unknown> = Object.create(null);
  for (const holder of lineageOf(step).reverse()) {
    const siblings = holder.parent?.children ?? steps.filter(({ parent }) => !parent);
    for (const earlier of siblings.slice(0, siblings.indexOf(holder))) {
      Object.assign(variables, earlier.changed_variables);
    }
    const inner = partsOf(holder).filter(({ path }) => isAction(path));
    const setInside = new Set(inner.flatMap(({ changed_variables }) => Object.keys(changed_variables ?? {})));
    for (const [name, value] of Object.entries(holder.changed_variables ?? {})) {
      // An inner loop has a `repeat` of its own.
      if (name === 'repeat' || !setInside.has(name)) variables[name] = value;
    }
  }
  return variables;
}

/** By what the template calls them, such as `trigger.to_state.state`. */
export function variablesReadBy(step: Step, steps: Step[]): Record<string, unknown> {
  const code = textsIn(step.config)
    .filter(isTemplate)
    .flatMap((text) => text.match(/\{[{%].*?[}%]\}/gs) ?? []);
  if (code.length === 0) return {};
  const variables = variablesAt(step, steps);
  const read = code.flatMap((text) =>
    [...text.matchAll(NAME)].flatMap(([, name = '']) => {
      const followed: string[] = [];
      let value: unknown = variables;
      for (const field of name.match(/[^.[\]'"]+/g) ?? []) {
        if (!(isConfig(value) || Array.isArray(value)) || !Object.hasOwn(value, field)) break;
        value = Reflect.get(value, field);
        followed.push(field);
      }
      return followed.length > 0 ? [[followed.join('.'), value]] : [];
    }),
  );
  return Object.fromEntries(read);
}
