// An attribute that an entity lacks, and a number or a time from something that is not one.
import { domainOf, listed } from '../../model/config.ts';
import { misspelt, nearest } from './nearest.ts';
import { advice, type Prospect, quoted, type Slip } from './slip.ts';
import { isAbsent, isMasked, isNumber, type Subject, takesOf } from './takes.ts';

/** No integration adds attributes to these. */
const BUILT_IN = /^(?:input_\w+|counter|timer|sun|zone|automation|script)$/;
const DECORATION = new Set(['friendly_name', 'icon', 'entity_picture', 'attribution', 'supported_features']);

/** Most attributes of a domain come and go with the state. These show what the device can do. */
function wouldShow({ id, attributes }: Subject, attribute: string): boolean {
  const domain = domainOf(id);
  if (domain === 'light') {
    const modes = listed(attributes.supported_color_modes).join();
    return modes === 'onoff' ? /brightness|color/.test(attribute) : modes === 'brightness' && /color/.test(attribute);
  }
  return domain === 'weather' || (['climate', 'cover', 'valve'].includes(domain) && attribute.startsWith('current_'));
}

export function attributeSlips(subject: Subject, attribute: string, isAllowedFor: boolean): Slip[] {
  const { id, state, attributes, vocabulary } = subject;
  const present = Object.keys(attributes);
  if (present.includes(attribute) || isMasked(attribute) || present.some(isMasked)) return [];
  const slip = (grade: Slip['grade'], hint: string): Slip[] => {
    const text = `${id} has no attribute ${quoted(attribute)}${grade === 'certain' ? '' : ' at present'}.${hint}`;
    return [{ grade, text, about: [id, attribute] }];
  };
  const usual = vocabulary?.attributes ?? [];
  const isQuiet = isAllowedFor || isAbsent(state);
  const shown = present.filter((name) => !DECORATION.has(name));
  if (usual.includes(attribute)) {
    return isQuiet || !wouldShow(subject, attribute) ? [] : slip('passing', advice(undefined, shown));
  }
  const meant = misspelt(attribute, [...present, ...usual]);
  if (meant) return slip('certain', advice(meant));
  if (isQuiet) return [];
  const hint =
    attribute === 'state'
      ? ' Leave the attribute out.'
      : advice(nearest(attribute, [...shown, ...usual.filter((name) => !DECORATION.has(name))]), shown);
  return slip(BUILT_IN.test(domainOf(id)) ? 'certain' : 'passing', hint);
}

/** A time trigger or condition passes over any other sensor, even one whose text reads as a time. */
export function timeSlips({ id, state, attributes: { device_class } }: Subject): Slip[] {
  if (domainOf(id) !== 'sensor' || device_class === 'timestamp' || device_class === 'uptime') return [];
  if (!device_class && isAbsent(state)) return [];
  const text = `${id} gives no time here, since its device class is not "timestamp".`;
  return [{ grade: 'certain', text, about: [id] }];
}

export function numberSlips(subject: Subject, attribute: string | null, prospect: Prospect): Slip[] {
  const { id, state, attributes } = subject;
  const now = attribute ? attributes[attribute] : state;
  const isText = now != null && typeof now !== 'boolean' && now !== '' && !isAbsent(now) && !isMasked(now);
  const takes = takesOf(subject, attribute, prospect);
  const isWords = 'values' in takes && takes.are !== 'some' && !takes.values.some(isNumber);
  const isNever = isWords || takes.are === 'times' || (!!attribute && isText && typeof now === 'object');
  if (!isNever && (!isText || isNumber(now) || ('values' in takes && takes.values.some(isNumber)))) return [];
  const numbers = Object.keys(attributes).filter(
    (name) => typeof attributes[name] === 'number' && !DECORATION.has(name),
  );
  const hint = numbers.length > 0 ? ` These attributes are: ${numbers.slice(0, 8).map(quoted).join(', ')}.` : '';
  const what = attribute ? `The ${attribute} of ${id}` : `The state of ${id}`;
  const text = `${what} is ${isNever ? 'never a number' : 'not a number at present'}.${hint}`;
  return [{ grade: isNever ? 'certain' : 'passing', text, about: [id, attribute] }];
}
