import { Refusal } from '../../../contract/refusal.ts';
import type { Home } from '../../../link/home.ts';
import { domainOf } from '../../model/config.ts';
import type { Claim } from './claims.ts';
import type { Reading, Use, UseFacts, Vocabulary } from './slip.ts';

export interface Facts {
  of(use: Use): UseFacts;
  readingsIn(template: string): Reading[];
  vocabularyOf(domain: string): Vocabulary | undefined;
}

/** One request, in which each question stands once however many items ask it. */
export async function factsFor(claims: Claim[], home: Pick<Home, 'operation'>): Promise<Facts> {
  const uses = new Map(claims.flatMap((claim) => (claim.is === 'use' ? [[JSON.stringify(claim.use), claim.use]] : [])));
  const templates = [...new Set(claims.flatMap((claim) => (claim.is === 'template' ? claim.text : [])))];
  const domains = [...new Set(claims.flatMap((claim) => (claim.is === 'value' ? claim.entities.map(domainOf) : [])))];
  const answer = await home.operation('review_facts', { uses: [...uses.values()], templates, domains });
  const ofUses = new Map([...uses.keys()].map((key, index) => [key, answer.uses[index]]));
  const readings = new Map(templates.map((text, index) => [text, answer.templates[index]]));
  const vocabularies = new Map(answer.domains.map((each) => [each.domain, each]));
  return {
    of(use) {
      const facts = ofUses.get(JSON.stringify(use));
      if (!facts) throw new Refusal(502, 'home_failed', 'Home Assistant left out a part of its answer.');
      return facts;
    },
    readingsIn: (text) => readings.get(text) ?? [],
    vocabularyOf: (domain) => vocabularies.get(domain),
  };
}
