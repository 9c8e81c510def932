// The folder in which requests are put to whoever plays the model, one at a time.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Body } from '../../service/model-request.ts';
import { asText, blocksOf, Reader } from './render.ts';

const POLL_MS = 100;
/** The shells that models are given cut longer output short. */
const PAGE = /.{1,24000}$|.{12000,24000}\n|.{1,24000}/gsu;

export class Exchange {
  readonly #folder: string;
  readonly #reader = new Reader();
  #count = 0;
  #line: Promise<unknown> = Promise.resolve();

  constructor(folder: string) {
    if (existsSync(folder) && readdirSync(folder).length > 0)
      throw new Error(`${folder} is not empty. Name a new folder.`);
    this.#folder = folder;
    for (const part of ['requests', 'replies', '.pages']) mkdirSync(join(folder, part), { recursive: true });
    cpSync(join(import.meta.dirname, 'kit'), folder, { recursive: true });
  }

  /** Gives the text of the reply, or nothing if Codex hung up first. */
  ask(body: Body, hungUp: AbortSignal): Promise<string | undefined> {
    const reply = this.#line.then(() => (hungUp.aborted ? undefined : this.#put(body, hungUp)));
    this.#line = reply.catch(() => {});
    return reply;
  }

  async stop(): Promise<void> {
    this.#write('over', '');
  }

  async #put(body: Body, hungUp: AbortSignal): Promise<string | undefined> {
    const number = String(++this.#count).padStart(3, '0');
    const news = this.#reader.news(number, body);
    this.#write(`requests/${number}.json`, JSON.stringify(body, null, 1));
    this.#write(`requests/${number}.whole.txt`, asText(blocksOf(body)));
    this.#write(`requests/${number}.txt`, news);
    const pages = news.match(PAGE) ?? [];
    for (const [place, page] of pages.entries()) {
      const more = `Page ${place + 1} of ${pages.length}. Read on before you reply: ./next ${place + 2}`;
      this.#write(
        `.pages/${number}.${place + 1}`,
        `${page}\n[${place + 1 < pages.length ? more : `End of request ${number}.`}]\n`,
      );
    }
    this.#write('.pages/latest', number);
    const reply = join(this.#folder, `replies/${number}.txt`);
    while (!existsSync(reply) && !hungUp.aborted) await sleep(POLL_MS);
    if (existsSync(reply)) return readFileSync(reply, 'utf8');
    this.#write(`replies/${number}.txt`, 'withdrawn\n');
    return undefined;
  }

  #write(path: string, text: string): void {
    const draft = join(this.#folder, '.pages/draft');
    writeFileSync(draft, text);
    renameSync(draft, join(this.#folder, path));
  }
}
