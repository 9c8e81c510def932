// What a file names and sets up apart from its items: YAML sensors, groups, the recorder's lists and the like.
import type { HomeSnapshot } from '../../../link/home.ts';
import { domainOf } from '../../model/config.ts';
import { ENTITY_DOMAINS, idsWrittenIn } from '../../model/entities.ts';
import { YAML_KINDS } from '../../model/items.ts';
import type { Checked, Edit } from './edits.ts';
import { namesIn, slug } from './prospect.ts';

const REVIEWED_ELSEWHERE = new Set<string>([...YAML_KINDS, 'custom_templates', 'dashboards', 'frontend', 'lovelace']);
const COMMENT_OR_ACTION = /(?:^|\s)#.*|\b(?:action|service|trigger|condition): *["']?[\w.]+/gm;
const WHOLE_ID = /(?<![\w./*])[a-z_]+\.[a-z\d_]+(?![\w*?]|\.\w)/g;

const filesIn = (checked: Checked[]) =>
  checked.flatMap((of) => {
    if (of.step.store !== 'file') return [];
    return { ...of.step.edit, of, domains: of.step.edit.domains.filter((domain) => !REVIEWED_ELSEWHERE.has(domain)) };
  });

const idsInText = (text: string | null) => new Set(text?.replace(COMMENT_OR_ACTION, '').match(WHOLE_ID));

/** The entities that each file comes to name, as a helper's settings would. */
export function namedByFiles(checked: Checked[]): Edit[] {
  const files = filesIn(checked);
  const old = idsInText(files.map(({ before }) => before).join('\n'));
  return files.flatMap(({ of, domains, after, items }) => {
    const fresh = idsInText(after)
      .difference(old)
      .difference(idsWrittenIn(items.map(({ afterConfig }) => afterConfig)));
    const entities = [...fresh].filter((id) => ENTITY_DOMAINS.has(domainOf(id)));
    return domains.length > 0 && entities.length > 0 ? { of, kind: 'helper', before: null, after: { entities } } : [];
  });
}

/** The entities whose name leaves each file, unless it or their unique id stays in one. */
export function endedByFiles(checked: Checked[], { states, entities }: HomeSnapshot) {
  const files = filesIn(checked);
  const rest = files.map(({ after }) => after).join('\n');
  const slugsIn = (text: string | null) => new Set([...namesIn(text)].map(slug));
  const kept = new Set([...rest.matchAll(/\bunique_id: *["']?([^\n"',}]+)/g)].map(([, id]) => id?.trim()));
  return files.flatMap(({ of, domains, before }) => {
    const ids = [...slugsIn(before).difference(slugsIn(rest))]
      .flatMap((name) => domains.map((domain) => `${domain}.${name}`))
      .filter((id) => states.has(id) && !entities.get(id)?.config_entry_id && !kept.has(entities.get(id)?.unique_id));
    return ids.length > 0 ? { of, ids } : [];
  });
}
