import { EventEmitter } from 'node:events';
import * as z from 'zod';
import type { RunningWorker } from '../workers/kind.ts';
import { refuse } from './refusals.ts';

const Message = z.object({
  id: z.int().optional(),
  result: z.unknown().optional(),
  error: z.unknown().optional(),
  method: z.string().optional(),
  params: z.unknown().optional(),
});

/** Chromium's DevTools protocol on a worker's pipe. A page may have taken Chromium over, so every answer is checked. */
export class DevTools {
  readonly #events = new EventEmitter();
  readonly #waiting = new Map<number, PromiseWithResolvers<unknown>>();
  #worker: RunningWorker | undefined;
  #sessionId: string | undefined;
  #lastId = 0;

  /** Throws on what cannot be read, which ends the worker. */
  readonly receive = (text: string): void => {
    const { id = 0, result, error, method, params } = Message.parse(JSON.parse(text));
    if (method) this.#events.emit(`on ${method}`, params);
    else if (error) this.#waiting.get(id)?.reject(refuse('browser_failed'));
    else this.#waiting.get(id)?.resolve(result);
  };

  /** Opens the one tab, to which all later commands go. Gives the id of its main frame. */
  async attach(worker: RunningWorker): Promise<string> {
    this.#worker = worker;
    worker.revoked.addEventListener('abort', () => {
      for (const { reject } of this.#waiting.values()) reject(worker.revoked.reason);
    });
    await this.send('Browser.setDownloadBehavior', { behavior: 'deny' });
    const { targetId } = await this.ask(
      'Target.createTarget',
      { url: 'about:blank' },
      z.object({ targetId: z.string() }),
    );
    const tab = await this.ask(
      'Target.attachToTarget',
      { targetId, flatten: true },
      z.object({ sessionId: z.string() }),
    );
    this.#sessionId = tab.sessionId;
    return targetId;
  }

  on<Event extends z.ZodType>(method: string, event: Event, listener: (event: z.infer<Event>) => void): void {
    this.#events.on(`on ${method}`, (params) => listener(event.parse(params)));
  }

  async send(method: string, params: object = {}): Promise<unknown> {
    const id = ++this.#lastId;
    const answer = Promise.withResolvers<unknown>();
    this.#worker?.send(JSON.stringify({ id, method, params, sessionId: this.#sessionId }));
    this.#waiting.set(id, answer);
    return answer.promise.finally(() => this.#waiting.delete(id));
  }

  /** For a command whose outcome changes nothing for the caller. */
  tell(method: string, params: object): void {
    this.send(method, params).catch(() => {});
  }

  async ask<Answer extends z.ZodType>(method: string, params: object, answer: Answer): Promise<z.infer<Answer>> {
    const { data, success } = answer.safeParse(await this.send(method, params));
    if (!success) throw refuse('browser_failed');
    return data;
  }

  /** Gives the expression's value. Without `contextId` it runs among the page's own scripts. */
  async evaluate<Value extends z.ZodType>(expression: string, value: Value, contextId?: number) {
    const Answer = z.object({ result: z.object({ value: z.unknown() }), exceptionDetails: z.never().optional() });
    const params = { expression, contextId, returnByValue: true, awaitPromise: true };
    const { data, success } = value.safeParse((await this.ask('Runtime.evaluate', params, Answer)).result.value);
    if (!success) throw refuse('browser_failed');
    return data;
  }
}
