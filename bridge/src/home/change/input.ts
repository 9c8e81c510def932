import * as z from 'zod';

const Name = z.string().trim().min(1).max(200);
const EntityId = z.string().trim().toLowerCase().max(255);
const Settings = z.record(z.string(), z.unknown());
const Text = z.string().max(100_000);

const placement = {
  name: Name.nullable().optional(),
  area: Name.nullable().optional().describe('Name. A missing area or label is created'),
  labels: z.array(Name).max(50).optional().describe('The whole list, by name'),
};

const YamlChange = z.strictObject({
  kind: z.enum(['automation', 'script', 'scene', 'template']),
  ref: Name.optional().describe('Its ref or entity id. Omit to create: the id is chosen for you'),
  replace: z
    .array(z.strictObject({ old: Text.min(1), new: Text }))
    .max(50)
    .optional()
    .describe('Best for edits. Each old occurs exactly once in its YAML'),
  yaml: Text.optional().describe('The whole item, with no dash or script key in front. Keep its comments'),
  delete: z.literal(true).optional(),
  file: Name.optional().describe('For a new item, if not the usual file'),
});

const HelperChange = z.strictObject({
  kind: z.literal('helper'),
  entity_id: EntityId.optional().describe('Omit to create'),
  domain: Name.optional().describe('To create: input_*, counter, timer, schedule, template, group, utility_meter...'),
  config: Settings.optional().describe(
    'Settings to set; null removes one. A template sensor: {template_type:"sensor",name,state,unit_of_measurement}',
  ),
  delete: z.literal(true).optional(),
});

const DashboardChange = z.strictObject({
  kind: z.literal('dashboard'),
  dashboard: Name.optional().describe('url_path. Omit for the default'),
  path: Name.describe('A list to add to (views, views/0/cards, views/0/sections/1/cards) or an item (views/0/cards/2)'),
  config: Settings.optional().describe('The whole view, section, card or badge'),
  insert: z.literal(true).optional().describe('Add before the item, instead of replacing it'),
  delete: z.literal(true).optional(),
});

const EntityChange = z.strictObject({
  kind: z.literal('entity'),
  entity_id: EntityId,
  new_entity_id: EntityId.optional().describe('References are updated for you'),
  ...placement,
  icon: Name.nullable().optional(),
  enabled: z.boolean().optional().describe('Also the way to disable an automation'),
});

const DeviceChange = z.strictObject({ kind: z.literal('device'), device_id: Name, ...placement });

export const Proposal = z.strictObject({
  summary: z.string().trim().min(1).max(300).describe("What changes and why, in a householder's words"),
  changes: z
    .array(z.discriminatedUnion('kind', [YamlChange, HelperChange, DashboardChange, EntityChange, DeviceChange]))
    .min(1)
    .max(200),
  replaces: Name.optional().describe('The id of a waiting proposal of this chat that this corrects'),
});

export type Change = z.infer<typeof Proposal>['changes'][number];
export type YamlChange = z.infer<typeof YamlChange>;
export type HelperChange = z.infer<typeof HelperChange>;
export type DashboardChange = z.infer<typeof DashboardChange>;
export type EntityChange = z.infer<typeof EntityChange>;
export type DeviceChange = z.infer<typeof DeviceChange>;
