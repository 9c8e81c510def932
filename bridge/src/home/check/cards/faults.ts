// What the frontend would draw as an error, or not at all. Home Assistant itself saves anything.
import type { Home } from '../../../link/home.ts';
import type { Result } from '../../../link/wire/requests.ts';
import { type Config, isConfig, listed, someOf } from '../../model/config.ts';
import { holdsMask, viewsOf } from '../../model/dashboard-parts.ts';
import { quoted } from '../finding.ts';
import { nearest } from '../slips/nearest.ts';
import { isCustom, type Part, type Piece, piecesOf, typeOf } from './pieces.ts';

/** What is `unknown` could not be looked up, so it is worth a warning but no finding. */
export interface Fault {
  grade: 'certain' | 'doubtful' | 'unknown';
  text: string;
}

type Installed = Result<'card_types'>;

/** A custom card fills these in. */
const PLACEHOLDER = /\[\[|\{[{%]|\$\{/;
const LISTS: Partial<Record<Part, string[]>> = {
  dashboard: ['views'],
  view: ['cards', 'sections', 'badges'],
  section: ['cards'],
};
const NEEDS_TYPE = /^card|strategy$|^header-footer$|^element$/;
/** The frontend turns these into other types before it looks them up. */
const ALIASES = new Set(['element action-button']);

const certain = (text: string): Fault => ({ grade: 'certain', text });
const doubtful = (text: string): Fault => ({ grade: 'doubtful', text });
const inWords = (part: Part) => (part === 'custom' ? 'card' : part.replace('-footer', ' or footer').replace('-', ' '));

/** The elements of which a script must define one. */
function elementsFor({ part, config }: Piece): string[] {
  const type = typeOf(config);
  if (!isCustom(type)) return [];
  const name = type.slice('custom:'.length);
  const [, level] = /^(\w+)-strategy$/.exec(part) ?? [];
  return level ? [`ll-strategy-${level}-${name}`, `ll-strategy-${name}`] : [name];
}

function customFaults(piece: Piece, { resources }: Installed): Fault[] {
  const names = elementsFor(piece);
  if (resources.some(({ spells }) => names.some((name) => spells.includes(name)))) return [];
  const what = `${inWords(piece.part)} type ${quoted(String(typeOf(piece.config)))}`;
  if (resources.length === 0) return [certain(`The ${what} is not installed: this home has no dashboard resources.`)];
  const unread = resources.flatMap(({ url, status }) => (status === 'unread' ? url : []));
  if (unread.length > 0) {
    const text = `The ${what} may not be installed. It could only come from ${someOf(unread, 3)}, which Codex does not fetch.`;
    return [{ grade: 'unknown', text }];
  }
  const near = nearest(
    names[0] ?? '',
    resources.flatMap(({ defines }) => defines),
    0.7,
  );
  return [doubtful(`No dashboard resource defines the ${what}.${near ? ` The nearest is custom:${near}.` : ''}`)];
}

function typeFaults(piece: Piece, installed: Installed): Fault[] {
  const { part, config } = piece;
  const type = typeOf(config);
  if (!type) return NEEDS_TYPE.test(part) ? [certain(`A ${inWords(part)} needs a type.`)] : [];
  if (typeof type !== 'string') return [certain(`The type of a ${inWords(part)} must be text.`)];
  if (holdsMask(type) || (piece.isGuess && PLACEHOLDER.test(type)) || ALIASES.has(`${part} ${type}`)) return [];
  if (isCustom(type)) return customFaults(piece, installed);
  const types = installed.built_in[part];
  if (!types || types.includes(type)) return [];
  const custom = installed.resources.flatMap(({ defines }) => defines.map((name) => `custom:${name}`));
  const near = custom.find((name) => name === `custom:${type}`) ?? nearest(type, types);
  const hint = near ? `The nearest is ${near}.` : `There are ${someOf(types, 8)}.`;
  return [certain(`There is no ${inWords(part)} type ${quoted(type)}. ${hint}`)];
}

function layoutFaults(part: Part, config: Config): Fault[] {
  const faults = (LISTS[part] ?? []).flatMap((key) =>
    config[key] == null || Array.isArray(config[key]) ? [] : certain(`The ${key} of a ${part} must be a list.`),
  );
  const paths = viewsOf(part === 'dashboard' ? config : null).flatMap(({ path }) => (path ? String(path) : []));
  for (const path of new Set(paths.filter((each, at) => paths.indexOf(each) < at))) {
    faults.push(doubtful(`Two views have the path ${quoted(path)}, so only the first can be opened.`));
  }
  if (part !== 'view' || isCustom(config.type)) return faults;
  const [cards, sections] = [listed(config.cards).length, listed(config.sections).length];
  if (config.type === 'sections' && cards > 0) {
    faults.push(doubtful('A view of type sections shows no cards outside its sections.'));
  }
  if (config.type && config.type !== 'sections' && sections > 0) {
    faults.push(doubtful('Only a view of type sections shows sections.'));
  }
  if (config.type === 'panel' && cards > 1) faults.push(doubtful('A view of type panel shows only one card.'));
  return faults;
}

function faultsOf(piece: Piece, installed: Installed): Fault[] {
  const { part, config } = piece;
  if (isConfig(config)) {
    return [...(part === 'dashboard' ? [] : typeFaults(piece, installed)), ...layoutFaults(part, config)];
  }
  const mayBeText = piece.isGuess || part === 'badge' || part === 'row' || holdsMask(config);
  return mayBeText && typeof config === 'string' ? [] : [certain(`A ${inWords(part)} must be a mapping of settings.`)];
}

/** For each subject, one fault for each place that has it. The home is asked once. */
export async function faultsIn(
  subjects: { part: Part; config: Config | null }[],
  home: Pick<Home, 'operation' | 'works'>,
): Promise<Fault[][]> {
  const pieces = subjects.map(({ part, config }) => (config ? [...piecesOf(config, part)] : []));
  if (pieces.every(({ length }) => length === 0) || !home.works('card_types')) return subjects.map(() => []);
  const installed = await home.operation('card_types', { names: [...new Set(pieces.flat().flatMap(elementsFor))] });
  const eased = ({ isGuess }: Piece, fault: Fault): Fault =>
    isGuess && fault.grade === 'certain' ? { ...fault, grade: 'unknown' } : fault;
  return pieces.map((all) => all.flatMap((piece) => faultsOf(piece, installed).map((fault) => eased(piece, fault))));
}
