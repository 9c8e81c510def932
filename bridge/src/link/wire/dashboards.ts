// Whole dashboards, and what can be put on one.
import * as z from 'zod';
import { byName, Config, request, Texts } from './parts.ts';

const Path = z.array(z.union([z.string(), z.number()]));

const Side = z.object({
  /** Its settings and its `config`, masked. Null if there is no such dashboard. */
  shown: Config.nullable(),
  /** The real content, encrypted by the integration. */
  sealed: z.string(),
});
const sealed = { before: z.string(), after: z.string() };

const Resource = z.object({
  url: z.string(),
  /** One that is not a file in `www` is `unread`. */
  status: z.enum(['read', 'missing', 'unread']),
  /** The elements that it plainly defines. */
  defines: Texts,
  /** Those of the names asked about that occur in it. */
  spells: Texts,
});

export const DASHBOARD_OPERATIONS = {
  /** A part whose table the integration does not recognise in the frontend is left out of `built_in`. */
  card_types: request({ names: Texts }, z.object({ built_in: byName(Texts), resources: z.array(Resource) })),
  /** Null if nothing would change. */
  dashboard_plan: request(
    {
      dashboard: z.string(),
      /** Those that change. Null deletes the dashboard. */
      settings: Config.nullable(),
      /** Null leaves the content as it is. */
      config: Config.nullable(),
      /** The masked parts, which are copied from the present content into `config`. */
      kept: z.array(z.strictObject({ from: Path, to: Path })),
    },
    z.object({ before: Side, after: Side }).nullable(),
  ),
  /** The dashboards in YAML that these files would alter, each with all the files that it is made of. */
  dashboards_in_files: request(
    { files: z.array(z.strictObject({ sealed: z.string(), side: z.enum(['before', 'after']) })) },
    z.array(
      z.object({
        dashboard: z.string(),
        title: z.string(),
        files: Texts,
        before: Config.nullable(),
        after: Config.nullable(),
      }),
    ),
  ),
  dashboard_read: request({ dashboard: z.string() }, Side),
  dashboard_state: request(sealed, z.enum(['before', 'after', 'changed'])),
  dashboard_swap: request({ ...sealed, to: z.enum(['before', 'after']) }, z.null()),
};
