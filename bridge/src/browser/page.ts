// What can be done with the document in the tab.
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import type { DevTools } from './devtools.ts';
import reader from './inside/reader.js' with { type: 'text' };
import { SCREEN } from './kind.ts';
import { refuse } from './refusals.ts';

const MAX_TEXT = 400_000;
const MAX_CAPTURE_BYTES = 8_000_000;
const PDF_PAGES = 100;
const PICTURE = { width: 560, height: 280, margin: 100, tallest: 2000 };
const ENTER = { key: 'Enter', code: 'Enter', windowsVirtualKeyCode: 13 };

const Reading = z.object({
  url: z.string().max(2000),
  title: z.string().max(200),
  text: z.string().max(MAX_TEXT),
  cut: z.boolean(),
  next: z.int(),
});
export type Reading = z.infer<typeof Reading>;
const Identity = z.object({ role: z.string().max(40), name: z.string().max(200), destination: z.string().max(8192) });
const Place = z.object({ identity: Identity, x: z.number(), y: z.number(), covered: z.boolean() }).nullable();
const Box = z.object({ x: z.number(), y: z.number(), width: z.number(), height: z.number(), scrolled: z.number() });
const Frames = z.object({ frameTree: z.object({ frame: z.object({ loaderId: z.string(), url: z.string() }) }) });
const Data = z.object({ data: z.string() });

/** An element as a person was shown it. */
export type Target = z.infer<typeof Identity> & { ref: number; url: string };

const clamp = (value: number, least: number, most: number) => Math.max(least, Math.min(value, most));

function checked(bytes: Buffer, signature: string): Buffer {
  if (bytes.length <= MAX_CAPTURE_BYTES && bytes.toString('latin1', 0, signature.length) === signature) return bytes;
  throw refuse('browser_capture_invalid');
}

export class Page {
  readonly #devTools: DevTools;
  readonly #frameId: string;
  readonly #refs: { next: number };
  #document = { loaderId: '', url: '', world: 0, first: 0 };

  /** `refs` is the turn's, so that no reference is given twice. */
  constructor(devTools: DevTools, frameId: string, refs: { next: number }) {
    this.#devTools = devTools;
    this.#frameId = frameId;
    this.#refs = refs;
  }

  async read(onScreen = false): Promise<Reading> {
    const reading = await this.#call('read', { onScreen, limit: MAX_TEXT }, Reading);
    this.#refs.next = Math.max(this.#refs.next, reading.next);
    return reading;
  }

  scroll(screens: number): Promise<boolean> {
    return this.#call('scroll', { screens }, z.boolean());
  }

  async target(ref: number): Promise<Target> {
    const place = await this.#call('locate', { ref }, Place);
    if (!place) throw refuse('browser_no_element');
    if (place.covered) throw refuse('browser_covered');
    return { ...place.identity, ref, url: this.#document.url };
  }

  /** A data URL of the targets' surroundings, with each outlined. */
  async show(targets: Target[]): Promise<string> {
    const box = await this.#call('mark', { refs: targets.map(({ ref }) => ref) }, Box);
    const width = clamp(box.width + 2 * PICTURE.margin, PICTURE.width, SCREEN.width);
    const height = clamp(box.height + 2 * PICTURE.margin, PICTURE.height, PICTURE.tallest);
    const x = clamp(box.x + (box.width - width) / 2, 0, SCREEN.width - width);
    const y = Math.max(0, box.y + (box.height - height) / 2);
    const captureBeyondViewport = y < box.scrolled || y + height > box.scrolled + SCREEN.height;
    const options = { format: 'jpeg', quality: 70, clip: { x, y, width, height, scale: 1 }, captureBeyondViewport };
    const picture = await this.#capture(options, '\xff\xd8\xff');
    await this.#call('mark', { refs: [] }, z.null());
    return `data:image/jpeg;base64,${picture.toString('base64')}`;
  }

  async click(target: Target): Promise<void> {
    const { x, y } = await this.#confirm(target);
    for (const type of ['mousePressed', 'mouseReleased']) {
      await this.#devTools.send('Input.dispatchMouseEvent', { type, x, y, button: 'left', clickCount: 1 });
    }
  }

  async type(target: Target, text: string): Promise<void> {
    await this.#confirm(target);
    const outcome = await this.#call('enter', { ref: target.ref, text }, z.enum(['ready', 'done', 'refused']));
    if (outcome === 'refused') throw refuse('browser_text_refused');
    if (outcome === 'ready') await this.#devTools.send('Input.insertText', { text });
  }

  async submit(target: Target): Promise<void> {
    await this.#confirm(target);
    if (await this.#call('submit', { ref: target.ref }, z.boolean())) return;
    await this.#devTools.send('Input.dispatchKeyEvent', { type: 'keyDown', text: '\r', ...ENTER });
    await this.#devTools.send('Input.dispatchKeyEvent', { type: 'keyUp', ...ENTER });
  }

  screenshot(): Promise<Buffer> {
    return this.#capture({ format: 'png' }, '\x89PNG');
  }

  /** Read in parts, so that a large one is refused without ending the browser. */
  async pdf(): Promise<Buffer> {
    const options = { transferMode: 'ReturnAsStream', printBackground: true, pageRanges: `1-${PDF_PAGES}` };
    const { stream: handle } = await this.#devTools.ask('Page.printToPDF', options, z.object({ stream: z.string() }));
    const Part = Data.extend({ eof: z.boolean(), base64Encoded: z.boolean().optional() });
    let bytes = Buffer.alloc(0);
    for (let ended = false; !ended && bytes.length <= MAX_CAPTURE_BYTES; ) {
      const { data, eof, base64Encoded } = await this.#devTools.ask('IO.read', { handle, size: 1_000_000 }, Part);
      bytes = Buffer.concat([bytes, Buffer.from(data, base64Encoded ? 'base64' : 'utf8')]);
      ended = eof;
    }
    this.#devTools.tell('IO.close', { handle });
    return checked(bytes, '%PDF-');
  }

  async #capture(options: object, signature: string): Promise<Buffer> {
    const { data } = await this.#devTools.ask('Page.captureScreenshot', options, Data);
    return checked(Buffer.from(data, 'base64'), signature);
  }

  /** A person may take an hour to decide, and the page runs on meanwhile. */
  async #confirm({ ref, url, ...shown }: Target) {
    const place = await this.#call('locate', { ref }, Place);
    const isSame = place && !place.covered && isDeepStrictEqual(place.identity, shown);
    if (!isSame) throw refuse('browser_page_changed');
    return place;
  }

  async #call<Value extends z.ZodType>(name: string, input: object, value: Value) {
    const { loaderId, url } = (await this.#devTools.ask('Page.getFrameTree', {}, Frames)).frameTree.frame;
    if (loaderId !== this.#document.loaderId) {
      const World = z.object({ executionContextId: z.int() });
      const made = await this.#devTools.ask('Page.createIsolatedWorld', { frameId: this.#frameId }, World);
      await this.#devTools.evaluate(`${reader}; true`, z.literal(true), made.executionContextId);
      this.#document = { loaderId, url, world: made.executionContextId, first: this.#refs.next };
    }
    this.#document.url = url;
    const { world, first } = this.#document;
    return this.#devTools.evaluate(`reader.${name}(${JSON.stringify({ ...input, first })})`, value, world);
  }
}
