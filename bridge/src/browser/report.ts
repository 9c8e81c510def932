// How a page is put to the model.
import { Refusal } from '../contract/refusal.ts';
import type { Tab } from './visit.ts';

/** Codex cuts longer results in the middle. */
const PART_LENGTH = 16_000;

/** Cuts at the end of a line where there is one nearby, so that a reference stays whole. */
function partsOf(text: string): string[] {
  const parts: string[] = [];
  for (let start = 0; start < text.length; ) {
    const window = text.slice(start, start + PART_LENGTH);
    const lineEnd = window.lastIndexOf('\n') + 1;
    const length = window.length === PART_LENGTH && lineEnd > PART_LENGTH / 2 ? lineEnd : window.length;
    parts.push(window.slice(0, length));
    start += length;
  }
  return parts.length > 0 ? parts : ['(No text.)'];
}

export async function reportOf({ page, navigation }: Tab, { onScreen = false, part = 1 } = {}): Promise<string> {
  // A page that moves on by itself takes the reader with it.
  const { url, title, text, cut } = await page.read(onScreen).catch(async () => {
    await navigation.settle();
    return page.read(onScreen);
  });
  const parts = partsOf(text);
  if (part > parts.length) throw new Refusal(400, 'invalid_arguments', `The page's last part is ${parts.length}.`);
  const heading = [`Page: ${title}`, `Address: ${url}`, ...navigation.takeNotes()];
  if (onScreen) heading.push('Only what is on the screen follows.');
  else if (parts.length > 1) heading.push(`Part ${part} of ${parts.length}. browser_read gives the others.`);
  if (cut) heading.push('The page is too long, so its end is left out.');
  return [...heading, '', parts[part - 1]].join('\n').toWellFormed();
}
