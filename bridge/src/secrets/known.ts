// Masks secrets whose values are known, wherever a server sends them back.
import { MASK } from './redact.ts';

/** Shorter values, such as a region's `eu`, occur in any text. */
const SHORTEST = 4;
/** JSON within JSON within JSON. */
const MAX_DEPTH = 3;
const ESCAPE = /\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/g;

type Span = [start: number, end: number];

const formsOf = (secret: string) => [
  secret,
  encodeURIComponent(secret),
  Buffer.from(secret).toString('base64').replace(/=+$/, ''),
];

/** For each place in the unescaped text, and for its end, the place in `text`. */
function originsIn(text: string): Uint32Array {
  const origins = new Uint32Array(text.length + 1);
  let [from, to] = [0, 0];
  for (const { 0: sequence, index } of text.matchAll(ESCAPE)) {
    while (from <= index) origins[to++] = from++;
    from = index + sequence.length;
  }
  while (from <= text.length) origins[to++] = from++;
  return origins;
}

function spansIn(text: string, forms: string[], depth = 0): Span[] {
  const spans: Span[] = [];
  for (const form of forms) {
    for (let at = text.indexOf(form); at >= 0; at = text.indexOf(form, at + form.length)) {
      spans.push([at, at + form.length]);
    }
  }
  if (depth === MAX_DEPTH) return spans;
  const plain = text.replace(ESCAPE, (sequence) => JSON.parse(`"${sequence}"`));
  const inner = plain.length < text.length ? spansIn(plain, forms, depth + 1) : [];
  if (inner.length === 0) return spans;
  const origins = originsIn(text);
  return spans.concat(inner.map(([start, end]) => [origins[start] ?? 0, origins[end] ?? text.length]));
}

/** Treats the chunks as one text, so that a secret is found wherever it was cut. Gives as many chunks back. */
export function maskChunks(chunks: string[], secrets: string[]): string[] {
  const whole = chunks.join('');
  const forms = new Set(secrets.filter(({ length }) => length >= SHORTEST).flatMap(formsOf));
  const spans = spansIn(whole, [...forms]).sort(([a], [b]) => b - a);
  let [done, chunkEnd] = [0, 0];
  return chunks.map((chunk) => {
    chunkEnd += chunk.length;
    let masked = '';
    for (let span = spans.at(-1); span && span[0] < chunkEnd; span = spans.at(-1)) {
      if (span[0] >= done) masked += whole.slice(done, span[0]) + MASK;
      done = Math.max(done, span[1]);
      spans.pop();
    }
    masked += whole.slice(done, chunkEnd);
    done = Math.max(done, chunkEnd);
    return masked;
  });
}

export const maskText = (text: string, secrets: string[]) => maskChunks([text], secrets).join('');
