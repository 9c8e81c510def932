// Carries a merge or a rename of an area, a floor or a label into the items and cards that name it.
import { isPair, isScalar, isSeq, parseDocument, visit } from 'yaml';
import { dashboardsOf, YAML_KINDS } from '../model/items.ts';
import { foldedName } from '../model/places.ts';
import { covers, type Draft, type Sources } from './drafts.ts';
import { asCandidate, partsOf } from './follow-renames.ts';
import { editOf } from './kinds/draft-items.ts';

/** Whatever says `name` or `id` is to say `heir`. A rename keeps its id. */
interface Shift {
  registry: string;
  id: string;
  name: string;
  heir: string;
}

function shiftsOf(draft: Draft): Shift[] {
  const step = 'step' in draft ? draft.step : undefined;
  if (step?.store === 'removal' && step.target.into)
    return [{ ...step.target, name: step.name, heir: step.target.into }];
  if (step?.store !== 'place' || !step.after?.name) return [];
  const [registry, id] = [String(step.target.registry), String(step.target.id)];
  return [{ registry, id, name: String(step.before?.name), heir: id }];
}

const LISTER = String.raw`(area|floor|label)_(?:entities|devices|areas)\b`;
/** A word in quotes, which YAML or JSON may have escaped. */
const QUOTED = String.raw`(\\?"|'{1,2})([^"'\\\n]+)`;
const AS_ARGUMENT = new RegExp(String.raw`(?<=\b${LISTER}\(\s*)${QUOTED}(?=\2\s*\))`, 'g');
const AS_FILTERED = new RegExp(String.raw`${QUOTED}(?=\1\s*\|\s*${LISTER})`, 'g');

/** An id needs no escaping, so it stands in for a name too. */
function inTemplates(text: string, shifts: Shift[]): string {
  const heirOf = (registry: string, given: string) =>
    shifts.find(
      ({ id, name, ...shift }) =>
        shift.registry === registry && (id === given || foldedName(name) === foldedName(given)),
    )?.heir ?? given;
  return text
    .replace(AS_ARGUMENT, (_, registry, quote, given) => quote + heirOf(registry, given))
    .replace(AS_FILTERED, (_, quote, given, registry) => quote + heirOf(registry, given));
}

/** Targets, and the area of an area card. No other byte moves. */
function inTargets(text: string, shifts: Shift[]): string {
  const moved = shifts.filter(({ id, heir }) => id !== heir && text.includes(id));
  if (moved.length === 0) return text;
  const edits: { start: number; end: number; heir: string }[] = [];
  visit(parseDocument(text, { logLevel: 'silent', uniqueKeys: false }), {
    Map(_, map) {
      for (const { key, value } of map.items.filter(isPair)) {
        const field = isScalar(key) && (key.value === 'area' && map.get('type') === 'area' ? 'area_id' : key.value);
        for (const { source, range } of (isSeq(value) ? value.items : [value]).filter(isScalar)) {
          const shift = moved.find(({ registry, id }) => field === `${registry}_id` && id === source);
          if (!shift || !range || text.slice(range[0], range[1]).replace(/^["']|["']$/g, '') !== source) continue;
          // Left bare, an id such as `1` or `off` would be read as something else.
          const isWord = /^(?!(?:y|n|yes|no|on|off|true|false|null)$)[a-z]/.test(shift.heir);
          const quote = /^["']/.exec(text.slice(range[0]))?.[0] ?? (isWord ? '' : '"');
          edits.push({ start: range[0], end: range[1], heir: quote + shift.heir + quote });
        }
      }
    },
  });
  return edits
    .sort((one, other) => other.start - one.start)
    .reduce((now, { start, end, heir }) => now.slice(0, start) + heir + now.slice(end), text);
}

const withHeirs = (text: string, shifts: Shift[]): string => inTemplates(inTargets(text, shifts), shifts);

/** What is `asked` for in the same batch is changed in place. The review names whatever stays behind. */
export async function followPlaces(drafts: Draft[], asked: Draft[], sources: Sources): Promise<Draft[]> {
  const shifts = drafts.flatMap(shiftsOf).filter(({ registry }) => registry !== 'category');
  if (shifts.length === 0) return [];
  const items = (await Promise.all(YAML_KINDS.map((kind) => sources.files.list(kind)))).flat();
  const candidates = [
    ...asked.flatMap(asCandidate),
    ...items.map((item) => ({
      text: item.text,
      place: `${item.file}, line ${item.line}`,
      change: (text: string) => editOf(item, text, sources),
    })),
    ...(await dashboardsOf(sources.home)).flatMap((dashboard) => partsOf(dashboard, () => {})),
  ];
  return candidates.flatMap(({ text: before, place, change }) => {
    const text = withHeirs(before, shifts);
    const draft = text !== before && change(text);
    if (!draft || asked.some((other) => covers(other, draft) || covers(draft, other))) return [];
    return { ...draft, follows: place };
  });
}
