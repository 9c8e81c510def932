// Holds one item's claims against what Home Assistant has said.
import { type Config, domainOf, idsIn } from '../../model/config.ts';
import { attributeSlips, numberSlips, timeSlips } from './attributes.ts';
import { type Claim, triggersIn, type ValueClaim } from './claims.ts';
import type { Facts } from './facts.ts';
import { nearest } from './nearest.ts';
import { advice, type Prospect, quoted, type Reading, type Slip } from './slip.ts';
import { stateSlips } from './states.ts';
import { isMasked, type Subject } from './takes.ts';
import { placeSlips, useSlips } from './uses.ts';

export class Judge {
  readonly #facts: Facts;
  readonly #prospect: Prospect;
  /** None for a script, which is handed its caller's trigger or nothing. */
  readonly #triggers: Config[];

  constructor(config: Config, facts: Facts, prospect: Prospect) {
    this.#facts = facts;
    this.#prospect = prospect;
    this.#triggers = triggersIn(config.triggers ?? config.trigger);
  }

  slipsOf(claim: Claim): Slip[] {
    switch (claim.is) {
      case 'value':
        return this.#ofValue(claim);
      case 'use':
        return useSlips(claim.use, this.#facts.of(claim.use), claim.wantsResponse, this.#prospect);
      case 'template':
        return this.#facts.readingsIn(claim.text).flatMap((reading, _, all) => this.#ofReading(reading, all));
      case 'trigger id':
        return this.#ofTriggerIds(claim.values);
      case 'range': {
        const { above, below } = claim;
        const text = `No number is above ${above} and below ${below}. Use two tests, joined by "or".`;
        return above < below ? [] : [{ grade: 'certain', text, about: [above, below] }];
      }
    }
  }

  #ofValue(claim: ValueClaim): Slip[] {
    const { use, attribute, values } = claim;
    const subjects = claim.entities.flatMap((id): Subject[] => {
      const known = this.#prospect.stateOf(id);
      return known ? [{ ...known, id, vocabulary: this.#facts.vocabularyOf(domainOf(id)) }] : [];
    });
    if (use === 'number') return subjects.flatMap((each) => numberSlips(each, attribute, this.#prospect));
    if (use === 'time') return subjects.flatMap(timeSlips);
    if (use === 'read' || use === 'probe') {
      return attribute ? subjects.flatMap((each) => attributeSlips(each, attribute, use === 'probe')) : [];
    }
    if (use !== 'order') return stateSlips(claim, subjects, this.#prospect);
    if (typeof values[0] !== 'number') return [];
    if (attribute) return this.#ofValue({ ...claim, use: 'number' });
    return subjects.map(({ id }) => {
      const text = `The state of ${id} is text, so comparing it with ${values[0]} fails. Convert it with | float.`;
      return { grade: 'certain', text, about: [id] };
    });
  }

  #ofReading({ use, subject, attribute, values }: Reading, all: Reading[]): Slip[] {
    if (use === 'place') return values.flatMap((name) => placeSlips(subject, String(name), this.#prospect, true));
    if (subject !== 'trigger') {
      // A template that asks once whether an attribute is there may then read it freely.
      const isProbed = all.some(
        (each) => each.use === 'probe' && each.subject === subject && each.attribute === attribute,
      );
      return this.#ofValue({ use: use === 'read' && isProbed ? 'probe' : use, entities: [subject], attribute, values });
    }
    if (use !== 'equal' || this.#triggers.length === 0) return [];
    if (attribute) return this.#ofTriggerIds(values);
    if (!this.#triggers.every(({ entity_id }) => entity_id)) return [];
    const entities = [...new Set(this.#triggers.flatMap(({ entity_id }) => idsIn(entity_id)))];
    return this.#ofValue({ use: 'any', entities, attribute, values });
  }

  #ofTriggerIds(values: unknown[]): Slip[] {
    const ids = [...new Set(this.#triggers.map(({ id }, index) => String(id ?? index)))];
    if (ids.length === 0 || ids.some(isMasked)) return [];
    return values
      .filter((value) => value !== null && value !== '' && !isMasked(value) && !ids.some((id) => id === value))
      .map((value) => {
        const text = `No trigger has the id ${quoted(value)}.${advice(nearest(String(value), ids), ids)}`;
        return { grade: 'certain', text, about: [value] };
      });
  }
}
