import { css, html } from 'lit';
import { guard } from 'lit/directives/guard.js';
import { until } from 'lit/directives/until.js';

/** Whole lines of about this length are coloured and laid out together, so growing code redoes only its end. */
const PIECE_LENGTH = 4000;
/** Each coloured word is an element, so code past this many pieces stays plain. */
const COLOURED_PIECES = 25;

let colours: typeof import('./colour-code.ts') | undefined;

function piecesOf(code: string): string[] {
  const pieces = [];
  for (let start = 0; start < code.length; ) {
    const end = code.indexOf('\n', start + PIECE_LENGTH) + 1 || code.length;
    pieces.push(code.slice(start, end));
    start = end;
  }
  return pieces;
}

async function colourOnceLoaded(code: string, language: string): Promise<unknown> {
  // Without the colours, the code is still there to read.
  colours = await import('./colour-code.ts').catch(() => undefined);
  return colours?.colour(code, language) ?? code;
}

/** The content of a `<pre>`. `language` is a name or a file extension. The text shows at once, and its colours follow. */
export function highlight(code: string, language: string): unknown {
  const draw = (piece: string, index: number) => {
    if (!language || index >= COLOURED_PIECES || piece.length > 2 * PIECE_LENGTH) return until(piece);
    return colours ? until(colours.colour(piece, language)) : until(colourOnceLoaded(piece, language), piece);
  };
  return piecesOf(code).map(
    (piece, index) => html`<span class="code-lines">${guard([piece, language], () => draw(piece, index))}</span>`,
  );
}

/** Each hue is mixed with the theme's text colour, so it is readable on light and on dark. */
export const highlightStyles = css`
  .code-lines { display: block; }
  .code-lines span { color: color-mix(in srgb, var(--hue) 55%, var(--cb-text)); }
  .code-lines .keyword { --hue: #d6249f; }
  .code-lines .string { --hue: #12913c; }
  .code-lines .class { --hue: #d96a00; }
  .code-lines :is(.property, .entity) { --hue: #1673ff; }
  .code-lines .comment { color: var(--cb-muted); font-style: italic; }
`;
