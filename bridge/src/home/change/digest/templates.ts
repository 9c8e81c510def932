// The small edits within a template, told without the rest of it, so that they are alike in templates that are not.
import { diffArrays } from 'diff';

interface Retouch {
  before: string;
  after: string;
  /** A filter does the same to any value, so it matters little where it stands. */
  isFilter: boolean;
}

const TOKEN = /\|\s*\w+(?:\([^()]*\))?|'[^']*'|"[^"]*"|[\w.]+|[<>=!]=|\{[{%]|[}%]\}|\s+|./gs;
const MOST_TOKENS_CHANGED = 60;
const MOST_RETOUCHES = 3;

const tokensOf = (template: string) => template.match(TOKEN) ?? [];
const isFilter = (tokens: string[]) => tokens.length === 1 && /^\|\s*\w/.test(tokens.join());
const spaced = (filter: string) => filter.replace(/^\|\s*/, '| ');

/** Nothing if the template is rewritten rather than retouched. */
export function retouchesBetween(before: string, after: string): Retouch[] | undefined {
  const parts = diffArrays(tokensOf(before), tokensOf(after), { maxEditLength: MOST_TOKENS_CHANGED });
  if (!parts) return undefined;
  const hunks: { lead: string; gone: string[]; come: string[] }[] = [];
  for (const [index, { added, removed, value }] of parts.entries()) {
    if (!added && !removed) continue;
    const earlier = parts[index - 1];
    if (!earlier?.added && !earlier?.removed) {
      // "> 5" and "* 5" are not the same five.
      const kept = earlier?.value ?? [];
      const lead = kept
        .slice(
          Math.max(
            0,
            kept.findLastIndex((token) => token.trim()),
          ),
        )
        .join('');
      hunks.push({ lead, gone: [], come: [] });
    }
    hunks.at(-1)?.[added ? 'come' : 'gone'].push(...value);
  }
  const retouches = hunks.map(({ lead, gone, come }) =>
    isFilter(gone) && isFilter(come)
      ? { before: spaced(gone.join('')), after: spaced(come.join('')), isFilter: true }
      : { before: lead + gone.join(''), after: lead + come.join(''), isFilter: false },
  );
  return new Set(retouches.map((each) => JSON.stringify(each))).size > MOST_RETOUCHES ? undefined : retouches;
}
