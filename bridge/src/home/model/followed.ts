// Carries renames into saved texts. It is apart from renames.ts so that the YAML parser loads only when it is needed.
import { parseDocument, Scalar, visit } from 'yaml';
import type { Home } from '../../link/home.ts';
import { type Config, domainOf, isConfig } from './config.ts';
import { isCertain, type Reference, referencesOf } from './references.ts';
import { oldIdsAmong, type Renames, rewritten, type Spot, spotsIn, withWords } from './renames.ts';

/** These name an action after an entity, which keeps its name when the entity gets another. */
const ACTION_DOMAINS = new Set(['script', 'notify']);

/** An item's text may use an anchor from outside it. */
function configOf(yaml: string): Config {
  const document = parseDocument(yaml, { logLevel: 'silent', uniqueKeys: false });
  visit(document, { Alias: (_, alias) => (alias.resolve(document) ? undefined : new Scalar(null)) });
  try {
    const config: unknown = JSON.parse(JSON.stringify(document.toJS()));
    return isConfig(config) ? config : {};
  } catch {
    // It holds itself, or grows without bound, and is refused when it is planned.
    return {};
  }
}

const markOf = (index: number) => `spot${index}mark`;

function verdictOn({ id, isWhole }: Spot, meanings: Reference[]): 'follow' | 'keep' | 'ask' {
  const asEntity = meanings.filter(({ kind }) => kind === 'entity');
  const isMeant = asEntity.some(isCertain);
  if (asEntity.some(({ role }) => role === 'pattern' || role === 'made')) return 'ask';
  if (meanings.some(({ kind }) => kind === 'action' || kind === 'name')) return isMeant ? 'ask' : 'keep';
  if (isMeant) return 'follow';
  // A comment or a description has no meaning, and follows too.
  if (asEntity.length > 0 && ACTION_DOMAINS.has(domainOf(id))) return 'ask';
  return isWhole ? 'follow' : 'keep';
}

/** YAML or JSON. With its `config`, a text in which nothing has to change is not parsed again. */
export interface Written {
  kind: string;
  text: string;
  config?: Config;
}

/**
 * Each text with the new ids and no other byte moved, and the old ids in it that a person has to look at. Each place
 * that spells an old id gets a mark of its own, and the index says what it takes that mark for.
 */
export async function followed(home: Pick<Home, 'operation'>, all: Written[], renames: Renames) {
  const found = all.map((each) => ({ ...each, spots: spotsIn(each.text, renames) }));
  const marked = found.map(({ kind, text, config, spots }) => ({
    kind,
    config: (spots.length === 0 && config) || configOf(withWords(text, spots, (_, at) => markOf(at))),
  }));
  const named = await referencesOf(home, marked);
  return found.map(({ text, spots }, index) => {
    const references = named[index] ?? [];
    const meanings = Map.groupBy(references, ({ id }) => id.slice(id.indexOf('.') + 1));
    const { follow = [], ask = [] } = Object.groupBy(spots, (spot, at) =>
      verdictOn(spot, meanings.get(markOf(at)) ?? []),
    );
    const left = new Set([...ask.map(({ id }) => id), ...oldIdsAmong(references, renames)]);
    return { text: rewritten(text, follow, renames), left: [...left] };
  });
}
