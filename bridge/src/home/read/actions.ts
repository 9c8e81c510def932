import * as z from 'zod';
import { defineTool } from '../../gate/tool.ts';
import type { Home } from '../../link/home.ts';
import type { Action, ActionField } from '../../link/wire/commands.ts';
import { bounded, compact, Offset, pageOf } from '../results.ts';
import { look, type ReadTool } from './tool.ts';
import { matcher } from './words.ts';

const fieldsOf = ({ fields = {} }: ActionField): [string, ActionField][] =>
  Object.entries(fields).flatMap(([name, field]) => (field.fields ? fieldsOf(field) : [[name, field]]));

/** Home Assistant keeps the words for its own actions apart from their schemas. */
async function schemaOf(home: Home, id: string, action: Action) {
  const [domain, name] = id.split('.');
  const words = await translations(home, 'services', [domain ?? '']);
  const prefix = `component.${domain}.services.${name}`;
  const fields = fieldsOf(action).map(([key, field]) => [
    key,
    { description: words[`${prefix}.fields.${key}.description`], ...field },
  ]);
  const description = action.description || words[`${prefix}.description`];
  const { target, response } = action;
  return bounded(compact({ action: id, description, target, response, fields: Object.fromEntries(fields) }));
}

export async function translations(home: Home, category: string, integration: string[]) {
  const type = 'frontend/get_translations';
  if (!integration.length || !home.works(type)) return {};
  return (await home.command({ type, language: 'en', category, integration })).resources;
}

export const actionsTool = (home: Home): ReadTool => ({
  uses: ['get_services'],
  tool: defineTool({
    name: 'home_actions',
    group: 'home_read',
    description: 'Find actions. Runs nothing.',
    gives: 'Page<{action,name?,fields?:string[]}>|{action,description?,target?:object,response?:object,fields:object}',
    input: z.strictObject({
      query: z.string().max(200).describe('A domain or words. An exact name, as light.turn_on, gives its fields'),
      offset: Offset,
    }),
    prepare: ({ query, offset }) =>
      look(query, async () => {
        const domains = await home.command({ type: 'get_services' });
        const all = Object.entries(domains)
          .filter(([domain]) => domain !== 'codex_bridge')
          .flatMap(([domain, actions]) =>
            Object.entries(actions).map(([name, action]) => ({ domain, id: `${domain}.${name}`, action })),
          );
        const exact = all.find(({ id }) => id === query);
        if (exact) return schemaOf(home, exact.id, exact.action);
        const matches = matcher(query);
        const found = Object.hasOwn(domains, query)
          ? all.filter(({ domain }) => domain === query)
          : all.filter(({ id, action }) => matches(`${id} ${action.name ?? ''} ${action.description ?? ''}`));
        return pageOf(found, {
          offset,
          show: ({ id, action }) =>
            compact({ action: id, name: action.name, fields: fieldsOf(action).map(([name]) => name) }),
        });
      }),
  }),
});
