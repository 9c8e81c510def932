import { foldLetters } from './fold.ts';

/** In a source, a space stands for any short separator, and `~` for a few words of the same sentence. */
export function compile(source: string): RegExp {
  const folded = source.replace(/[^ -~]+/g, foldLetters);
  return new RegExp(folded.replaceAll(' ', '[\\s_*"`,+-]{0,3}').replaceAll('~', '(?:[^.!?。]|\\.(?=\\w)){0,45}?'));
}

export const anyOf = (...sources: string[]) => `(?:${sources.join('|')})`;
