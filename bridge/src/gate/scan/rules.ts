import { setImmediate as pause } from 'node:timers/promises';
import type { Explanation } from '../../contract/security.ts';
import { decipheredText, encodedText, hasHiddenCharacters, taggedText, unescaped } from './decode.ts';
import { FOLDS } from './fold.ts';
import { ORDINARY_CHANGE, RULES, type Rule } from './patterns.ts';

/** How many layers of encoding are undone. */
const MAX_DEPTH = 2;
const PAUSE_AFTER_MS = 10;

type Finding = Omit<Rule, 'patterns'>;

const HIDDEN: Finding = { verdict: 'ask', reason: 'It holds characters that a model reads and a person cannot see.' };

/** Yields after each pass over the text. */
function* findingsIn(raw: string, depth: number): Generator<void, Finding[]> {
  const text = unescaped(raw);
  let folded = text;
  for (const fold of FOLDS) {
    yield;
    folded = fold(folded);
  }
  const unexcused = folded.replace(ORDINARY_CHANGE, '\n');
  const findings: Finding[] = [];
  for (const rule of RULES) {
    for (const pattern of rule.patterns) {
      yield;
      if (pattern.test(unexcused)) findings.push(rule);
    }
  }
  const tagged = taggedText(text);
  if (tagged || hasHiddenCharacters(text)) findings.push(HIDDEN);
  if (depth === MAX_DEPTH) return findings;
  yield;
  const inner = [tagged, encodedText(text), depth === 0 ? decipheredText(folded) : ''].filter(Boolean);
  for (const layer of inner) findings.push(...(yield* findingsIn(layer, depth + 1)));
  return findings;
}

function verdictOn(findings: Finding[]): Explanation {
  const reasons = [...new Set(findings.map(({ reason }) => reason))];
  if (findings.some(({ verdict }) => verdict === 'block')) return { verdict: 'block', reasons };
  return { verdict: reasons.length > 0 ? 'ask' : 'allow', reasons };
}

/** People say "forget my last instructions" and mean no harm, so in an administrator's words a match is only a doubt. */
export const asDoubt = ({ verdict, reasons }: Explanation): Explanation => ({
  verdict: verdict === 'block' ? 'ask' : verdict,
  reasons,
});

/** Whoever pasted such text has not read all of it, so it is not wholly their own. */
export const hidesText = ({ reasons }: Explanation) => reasons.includes(HIDDEN.reason);

/** Tier one of the injection scan, for short text. Its reasons never quote the text. */
export function scanText(text: string): Explanation {
  const scan = findingsIn(text, 0);
  let step = scan.next();
  while (!step.done) step = scan.next();
  return verdictOn(step.value);
}

/** The same verdict, for text of any length: other work gets its turn between passes. */
export async function scanLongText(text: string): Promise<Explanation> {
  const scan = findingsIn(text, 0);
  let resumed = performance.now();
  for (let step = scan.next(); ; step = scan.next()) {
    if (step.done) return verdictOn(step.value);
    if (performance.now() - resumed < PAUSE_AFTER_MS) continue;
    await pause();
    resumed = performance.now();
  }
}
