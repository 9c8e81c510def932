import { html } from 'lit';
import { type ParsedToken, parse } from 'sugar-high/core';
import { lang, languages } from 'sugar-high/lang';

const COLOURED = new Set(['keyword', 'string', 'class', 'property', 'entity', 'comment']);

/** The library takes YAML's keys for plain words, and most code in a home is YAML. */
function markYamlKey(tokens: readonly ParsedToken[]): readonly ParsedToken[] {
  const colon = tokens.findIndex(({ type, value }) => type === 'sign' && value === ':');
  const before = tokens.slice(0, Math.max(colon, 0));
  if (!/^[\s-]*[\w.]+$/.test(before.map(({ value }) => value).join(''))) return tokens;
  return tokens.map((token, at) => (at < colon && /\w/.test(token.value) ? { ...token, type: 'property' } : token));
}

/** Code as text and spans. It is never parsed as HTML. */
export function colour(code: string, language: string): unknown {
  const name = lang(language);
  const config = languages.find(({ id }) => id === name)?.config;
  if (!config) return code;
  const parts: unknown[] = [];
  let plain = '';
  for (const [index, line] of parse(code, config).lines.entries()) {
    if (index > 0) plain += '\n';
    for (const { type, value } of name === 'yaml' ? markYamlKey(line.tokens) : line.tokens) {
      if (COLOURED.has(type)) {
        parts.push(html`${plain}<span class=${type}>${value}</span>`);
        plain = '';
      } else plain += value;
    }
  }
  return [...parts, plain];
}
