// What the model is told of the kinds of change. Only the usual ones are in `home_propose` itself, because Codex drops
// every description from a schema of more than about 5 kB, and because each request carries it.
import * as z from 'zod';
import { Refusal } from '../../contract/refusal.ts';
import { defineTool, jsonSchemaOf } from '../../gate/tool.ts';
import { type Config, isConfig } from '../model/config.ts';
import { look } from '../read/tool.ts';
import { askedCall } from './calls/input.ts';
import { KINDS } from './kinds/index.ts';
import type { Asked } from './kinds/kind.ts';

/** What the model asks for, checked by the kind that drafts it. */
export interface Change {
  asked: Asked;
  input: Config;
}

const USUAL = ['automation', 'helper'];

const HINTS =
  'entity: name, area, aliases, hiding, exposure, removal. file: other YAML, blueprints. call: an action to run once approved';

const ASKED = [...KINDS.flatMap(({ asked }) => asked ?? []), askedCall];
const namesOf = ({ input }: Asked) => [...input.shape.kind._zod.values] as string[];
const BY_NAME = new Map(ASKED.flatMap((asked) => namesOf(asked).map((name) => [name, asked])));
const isUsual = (asked: Asked) => namesOf(asked).some((name) => USUAL.includes(name));
const RARE = ASKED.filter((asked) => !isUsual(asked));

export function changeSchema() {
  // Codex shows the description of a field, but not that of one choice among several.
  const index = `Get the fields from home_kinds first. ${HINTS}`;
  const rare = z.looseObject({ kind: z.enum(RARE.flatMap(namesOf)).describe(index) });
  return { anyOf: [...ASKED.filter(isUsual).map(({ input }) => input), rare].map(jsonSchemaOf) };
}

/** A change that is malformed is answered with its kind's schema, so that the next try can be right. */
export function changesIn(given: unknown[]): Change[] {
  return given.map((change, index) => {
    const malformed = (why: string) => new Refusal(400, 'invalid_arguments', `changes[${index}]: ${why}`);
    const asked = isConfig(change) && BY_NAME.get(String(change.kind));
    if (!asked) throw malformed(`Give an object whose kind is one of ${[...BY_NAME.keys()].join(', ')}.`);
    // `ref` is the earlier name of `id`.
    const { ref, ...rest } = change;
    const { data, error } = asked.input.safeParse(
      ref !== undefined && 'id' in asked.input.shape ? { id: ref, ...rest } : change,
    );
    if (error) throw malformed(`${z.prettifyError(error)}\nIt takes: ${JSON.stringify(jsonSchemaOf(asked.input))}`);
    return { asked, input: data };
  });
}

export const kindsTool = defineTool({
  name: 'home_kinds',
  group: 'home_change',
  description: 'The JSON schemas of kinds of change for home_propose.',
  gives: 'Record<string,object>',
  input: z.strictObject({
    kinds: z
      .array(z.enum([...BY_NAME.keys()]))
      .min(1)
      .describe('All that the job needs'),
  }),
  prepare: ({ kinds }) =>
    look(kinds.join(', '), async () =>
      Object.fromEntries(
        [...BY_NAME].flatMap(([name, { input }]) => (kinds.includes(name) ? [[name, jsonSchemaOf(input)]] : [])),
      ),
    ),
});
