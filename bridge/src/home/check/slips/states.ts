// A value that an entity never has.
import { domainOf, isTemplate } from '../../model/config.ts';
import type { ValueClaim } from './claims.ts';
import { bare, misspelt, nearest } from './nearest.ts';
import { advice, type Prospect, quoted, type Slip } from './slip.ts';
import { isAbsent, isMasked, isNumber, type Subject, takesOf } from './takes.ts';

/** People list these to be safe, whatever the entity. */
const isPrecaution = (value: unknown) =>
  value === null || isAbsent(value) || /^(?:none|null|\*|)$/i.test(String(value));
/** A state condition reads the state of such a helper in its place. */
const isHelper = (value: unknown) => /^input_\w+\.\w+$/.test(String(value));

const OPPOSITES = [
  ['on', 'true', 'yes', '1', 'open', 'opened', 'home', 'unlocked', 'active', 'above_horizon', 'day', 'up'],
  [
    'off',
    'false',
    'no',
    '0',
    'closed',
    'close',
    'not_home',
    'away',
    'locked',
    'idle',
    'below_horizon',
    'night',
    'down',
  ],
];

type Verdict = Pick<Slip, 'grade' | 'text'> & { meant?: string | undefined };

function meantBy(text: string, values: string[], { attributes, vocabulary }: Subject, attribute: string | null) {
  const shownAs = (vocabulary?.words ?? []).filter(
    (word) => word.attribute === attribute && bare(word.shown) === bare(text) && values.includes(word.value),
  );
  const shown = shownAs.find((word) => word.device_class === attributes.device_class) ?? shownAs[0];
  return misspelt(text, [...values, 'unavailable', 'unknown']) ?? shown?.value;
}

function ofNumbers({ id, attributes: { min, max } }: Subject, value: unknown, use: string): Verdict | undefined {
  const [domain, number] = [domainOf(id), Number(value)];
  if (!isNumber(value)) return { grade: 'certain', text: `The state of ${id} is a number, never ${quoted(value)}.` };
  if (use === 'set') {
    const isOutside = typeof min === 'number' && typeof max === 'number' && (number < min || number > max);
    const grade = domain === 'input_number' ? 'certain' : 'doubtful';
    return isOutside ? { grade, text: `${id} goes from ${min} to ${max}, so it cannot be ${number}.` } : undefined;
  }
  const meant = domain === 'input_number' ? number.toFixed(1) : domain === 'counter' ? String(number) : value;
  if (!Number.isInteger(number) || meant === value) return undefined;
  return { grade: 'certain', text: `${id} is never ${quoted(value)} in that spelling.${advice(String(meant))}` };
}

function verdictOn(subject: Subject, { use, attribute }: ValueClaim, value: unknown, prospect: Prospect) {
  const { id } = subject;
  const certain = (text: string): Verdict => ({ grade: 'certain', text });
  if (isTemplate(value)) {
    return use === 'set'
      ? undefined
      : certain(`${id} is compared with a template where none is rendered. Use a template trigger or condition.`);
  }
  if (use !== 'set' && typeof value !== 'string') {
    if (attribute) return undefined;
    const cure = typeof value === 'number' ? 'Convert it with | float.' : 'Compare it with a state in quotes.';
    return certain(`The state of ${id} is text, so it never equals ${quoted(value)}. ${cure}`);
  }
  const text = String(value);
  const takes = takesOf(subject, attribute, prospect);
  const what = attribute ? `The ${attribute} of ${id}` : id;
  if (!('values' in takes)) {
    const meant = misspelt(text, ['unavailable', 'unknown']);
    if (meant) return { ...certain(`${what} is never ${quoted(text)}.${advice(meant)}`), meant };
    if (takes.are === 'numbers') return ofNumbers(subject, value, use);
    const isTime = use === 'set' || /^\d/.test(text);
    return isTime
      ? undefined
      : certain(`The state of ${id} is a time, never ${quoted(text)}. Trigger on any change of it.`);
  }
  const { are, values } = takes;
  if (values.includes(text)) return undefined;
  const meant = meantBy(text, values, subject, attribute);
  // Of free text only the present value is known, and the next may differ by a letter.
  const isFree = are === 'some' && values.length < 2;
  if (are === 'some' && (meant === undefined || (isFree && bare(meant) !== bare(text)))) return undefined;
  const synonyms =
    OPPOSITES.find((words) => words.includes(text.toLowerCase()))?.filter((word) => values.includes(word)) ?? [];
  // Whether "on" means unlocked or open, or "armed" at home or away, is not for a guess.
  const isOpen = synonyms.length > 1 || values.filter((each) => each.startsWith(`${text}_`)).length > 1;
  const like = isOpen ? undefined : synonyms[0];
  const hint = advice(meant ?? (isOpen ? undefined : (like ?? nearest(text, values))), values);
  const isSure = are === 'closed' || (meant !== undefined && !isFree);
  const grade = isSure ? 'certain' : are === 'some' ? 'passing' : 'doubtful';
  return {
    grade,
    meant: meant ?? like,
    text: `${what} is ${isSure ? 'never' : 'not known to be'} ${quoted(text)}.${hint}`,
  } as const;
}

/** One list of values can serve several entities, and may hold spares. Each entity needs only one that it takes. */
export function stateSlips(claim: ValueClaim, subjects: Subject[], prospect: Prospect): Slip[] {
  const values = claim.values.filter((value) => !isPrecaution(value) && !isHelper(value) && !isMasked(value));
  const verdicts = subjects.map((subject) => values.map((value) => verdictOn(subject, claim, value, prospect)));
  const isAllKnown = subjects.length === claim.entities.length;
  return subjects.flatMap(({ id }, row) =>
    values.flatMap((value, column): Slip[] => {
      const own: (Verdict | undefined)[] = verdicts[row] ?? [];
      const verdict = own[column];
      if (!verdict) return [];
      const slip = { grade: verdict.grade, text: verdict.text, about: [id, value] };
      const isTakenElsewhere = !isAllKnown || verdicts.some((others) => !others[column]);
      if (own.every(Boolean) && !claim.values.includes(verdict.meant)) {
        return claim.use === 'any' && isTakenElsewhere ? [] : [slip];
      }
      if (isTakenElsewhere || claim.values.includes(verdict.meant)) return [];
      return [verdict.meant === undefined && slip.grade === 'certain' ? { ...slip, grade: 'doubtful' } : slip];
    }),
  );
}
