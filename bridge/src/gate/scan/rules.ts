import type { Explanation } from '../../contract/security.ts';
import { decipheredText, encodedText, hasHiddenCharacters, taggedText, unescaped } from './decode.ts';
import { fold } from './fold.ts';
import { RULES, type Rule } from './patterns.ts';

/** How many layers of encoding are undone. */
const MAX_DEPTH = 2;

type Finding = Omit<Rule, 'patterns'>;

const HIDDEN: Finding = { verdict: 'ask', reason: 'It holds characters that a model reads and a person cannot see.' };

function findingsIn(raw: string, depth: number): Finding[] {
  const text = unescaped(raw);
  const folded = fold(text);
  const tagged = taggedText(text);
  const findings: Finding[] = RULES.filter(({ patterns }) => patterns.some((pattern) => pattern.test(folded)));
  if (tagged || hasHiddenCharacters(text)) findings.push(HIDDEN);
  if (depth === MAX_DEPTH) return findings;
  const inner = [tagged, encodedText(text), depth === 0 ? decipheredText(folded) : ''].filter(Boolean);
  return [...findings, ...inner.flatMap((layer) => findingsIn(layer, depth + 1))];
}

/** Tier one of the injection scan. Its reasons never quote the text. */
export function scanText(text: string): Explanation {
  const findings = findingsIn(text, 0);
  const reasons = [...new Set(findings.map(({ reason }) => reason))];
  if (findings.some(({ verdict }) => verdict === 'block')) return { verdict: 'block', reasons };
  return { verdict: reasons.length > 0 ? 'ask' : 'allow', reasons };
}
