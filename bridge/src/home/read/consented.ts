// The two ways of looking that ask first.
import * as z from 'zod';
import { Refusal } from '../../contract/refusal.ts';
import type { GrantKind } from '../../gate/grants.ts';
import { defineTool, textResult } from '../../gate/tool.ts';
import type { Home } from '../../link/home.ts';
import { domainOf } from '../model/config.ts';
import { clip, localTime } from '../results.ts';
import { type ReadTool, stateOf } from './tool.ts';

export const READ_GRANTS: GrantKind[] = [
  { kind: 'home_camera', describe: (id) => (/^camera\.\w+$/.test(id) ? `See pictures from ${id}` : undefined) },
  {
    kind: 'home_template',
    describe: (subject) => (subject === 'any' ? 'Try out templates, which can read anything in the home' : undefined),
  },
];

export const cameraTool = (home: Home): ReadTool => ({
  uses: ['camera_still'],
  tool: defineTool({
    name: 'home_camera',
    group: 'home_read',
    description: 'See one still, in content[1]. Asks the user.',
    gives: '{entity_id,taken}',
    input: z.strictObject({ entity_id: z.string().describe('A camera') }),
    async prepare({ entity_id }) {
      const { attributes } = stateOf(await home.snapshot(), entity_id);
      if (domainOf(entity_id) !== 'camera') {
        throw new Refusal(
          400,
          'invalid_arguments',
          `${entity_id} is no camera. Use home_search with the domain "camera".`,
        );
      }
      const grant = `home_camera:${entity_id}`;
      return {
        alters: false,
        subject: entity_id,
        consent: {
          kind: 'camera',
          title: `Look through the camera ${attributes.friendly_name ?? entity_id}`,
          reasons: ['One picture is taken and sent to OpenAI.'],
          detail: { format: 'text', text: entity_id },
          needs: [{ keys: [grant], offer: grant }],
        },
        async run() {
          const still = await home.operation('camera_still', { entity_id });
          const caption = textResult({ entity_id, taken: localTime(Date.now(), home.status.time_zone) });
          return { content: [...caption.content, { type: 'image', data: still.data, mimeType: still.content_type }] };
        },
      };
    },
  }),
});

export const templateTool = (home: Home): ReadTool => ({
  uses: ['render_template'],
  tool: defineTool({
    name: 'home_template',
    group: 'home_read',
    description: 'Test a template. Asks the user, so read states with other tools.',
    gives: '{result,[more:string]:unknown}',
    input: z.strictObject({
      template: z.string().max(10_000).describe('Jinja'),
      variables: z.looseObject({}).optional().describe('By name'),
    }),
    prepare: ({ template, variables }) => ({
      alters: false,
      subject: template,
      consent: {
        kind: 'template',
        title: 'Try out a template',
        reasons: ['A template changes nothing, but it can read anything in the home. Its result is sent to OpenAI.'],
        detail: { format: 'text', text: variables ? `${template}\n\nWith ${JSON.stringify(variables)}` : template },
        needs: [{ keys: ['home_template:any'] }],
      },
      async run() {
        const args = { template, variables: variables ?? {} };
        const { result, ...rest } = await home.operation('render_template', args);
        return textResult({ result: clip(result), ...rest });
      },
    }),
  }),
});
