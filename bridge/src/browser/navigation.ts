// Keeps the tab on allowed sites, knows when it has come to rest, and notes what happened on the way.
import { setTimeout as pause } from 'node:timers/promises';
import * as z from 'zod';
import { Refusal } from '../contract/refusal.ts';
import { refuse as refuseAddress } from '../net/refusals.ts';
import type { DevTools } from './devtools.ts';
import { refuse } from './refusals.ts';
import { isWeb, type Sites, siteOf } from './sites.ts';

const QUIET_MS = 400;
/** A page that is never quiet is read as it stands after this long. */
const SETTLE_MS = 10_000;
const POLL_MS = 50;
const MAX_NOTES = 5;
const NOTE_LENGTH = 2200;
const AWAITED = ['Script', 'XHR', 'Fetch'];

const Request = z.object({ requestId: z.string(), frameId: z.string().optional(), type: z.string().optional() });
const Frame = z.object({ frameId: z.string() });
const WithUrl = z.object({ url: z.string() });
const Navigated = z.object({ errorText: z.string().optional(), isDownload: z.boolean().optional() });

export interface Permission {
  sites: Sites;
  permits(site: string): boolean;
}

export class Navigation {
  readonly #devTools: DevTools;
  readonly #frameId: string;
  readonly #permission: Permission;
  readonly #busy = new Set<string>();
  readonly #notes = new Set<string>();
  #activeAt = 0;
  /** Where the tab last set out for, and why it did not get there. */
  #heading: { host: string; failure?: Refusal } = { host: '' };

  constructor(devTools: DevTools, frameId: string, permission: Permission) {
    this.#devTools = devTools;
    this.#frameId = frameId;
    this.#permission = permission;
    this.#followLoading();
    this.#followSurprises();
    devTools.on('Fetch.requestPaused', Request.extend({ request: WithUrl }), ({ requestId, frameId, request }) => {
      const passes = frameId === this.#frameId ? this.#admit(request.url) : this.#admitFrame(request.url);
      if (passes) devTools.tell('Fetch.continueRequest', { requestId });
      else devTools.tell('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
    });
  }

  async enable(): Promise<void> {
    await this.#devTools.send('Page.enable');
    await this.#devTools.send('Page.setInterceptFileChooserDialog', { enabled: true, cancel: true });
    await this.#devTools.send('Network.enable', {
      maxTotalBufferSize: 0,
      maxResourceBufferSize: 0,
      maxPostDataSize: 0,
    });
    await this.#devTools.send('Fetch.enable', { patterns: [{ resourceType: 'Document' }] });
  }

  async open(url: URL): Promise<void> {
    this.#notes.clear();
    this.#heading = { host: url.hostname };
    const { errorText, isDownload } = await this.#devTools.ask('Page.navigate', { url: url.href }, Navigated);
    if (isDownload) throw refuse('browser_download');
    if (errorText && errorText !== 'net::ERR_HTTP_RESPONSE_CODE_FAILURE') {
      const isCertificate = errorText.includes('_CERT_');
      throw (
        this.#heading.failure ?? (isCertificate ? refuseAddress('certificate_invalid') : refuse('browser_unreachable'))
      );
    }
    await this.settle();
  }

  async settle(): Promise<void> {
    const began = performance.now();
    const isQuiet = () => this.#busy.size === 0 && performance.now() - Math.max(began, this.#activeAt) > QUIET_MS;
    while (!isQuiet() && performance.now() - began < SETTLE_MS) await pause(POLL_MS);
    if (this.#busy.size > 0) this.#note('The page was still loading.');
    // What never ends must not hold up each later step too.
    this.#busy.clear();
  }

  /** Hears of a connection that the proxy did not make. */
  refused(host: string, refusal: Refusal): void {
    if (host === this.#heading.host) this.#heading.failure = refusal;
    this.#note(`Not loaded from ${host}: ${refusal.message}`);
  }

  /** What the model should know, since it last asked. */
  takeNotes(): string[] {
    const notes = [...this.#notes];
    this.#notes.clear();
    return notes;
  }

  #note(text: string): void {
    this.#notes.add(text.slice(0, NOTE_LENGTH));
    const [oldest = ''] = this.#notes;
    if (this.#notes.size > MAX_NOTES) this.#notes.delete(oldest);
  }

  #admit(address: string): boolean {
    const { sites, permits } = this.#permission;
    try {
      const url = sites.parse(address);
      this.#heading = { host: url.hostname };
      if (permits(siteOf(url))) return true;
      const message = `The page leads to another site, which needs its own approval. To go on, open ${url.href}`;
      throw new Refusal(409, 'browser_new_site', message.slice(0, NOTE_LENGTH));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.#heading.failure = error;
      this.#note(error.message);
      return false;
    }
  }

  /** Each other site's frame takes a process, so a page's advertisements alone would use up the memory. */
  #admitFrame(address: string): boolean {
    const url = URL.parse(address);
    return isWeb(url) && this.#permission.permits(siteOf(url));
  }

  #followLoading(): void {
    const devTools = this.#devTools;
    const begin = (id: string) => this.#busy.add(id);
    const end = (id: string) => {
      if (this.#busy.delete(id)) this.#activeAt = performance.now();
    };
    devTools.on('Page.frameStartedLoading', Frame, ({ frameId }) => frameId === this.#frameId && begin(frameId));
    devTools.on('Page.frameStoppedLoading', Frame, ({ frameId }) => end(frameId));
    devTools.on(
      'Network.requestWillBeSent',
      Request,
      ({ requestId, type = '' }) => AWAITED.includes(type) && begin(requestId),
    );
    devTools.on('Network.loadingFinished', Request, ({ requestId }) => end(requestId));
    devTools.on('Network.loadingFailed', Request, ({ requestId }) => end(requestId));
  }

  #followSurprises(): void {
    const devTools = this.#devTools;
    const Response = Request.extend({ response: z.object({ status: z.number() }) });
    devTools.on('Network.responseReceived', Response, ({ frameId, type, response: { status } }) => {
      const isPage = frameId === this.#frameId && type === 'Document';
      if (isPage && status >= 400) this.#note(`The site answered with the error ${status}.`);
    });
    devTools.on('Page.windowOpen', WithUrl, ({ url }) => {
      if (isWeb(URL.parse(url))) this.#note(`The page asked for a new window, which is not shown. Its address: ${url}`);
    });
    devTools.on('Page.downloadWillBegin', WithUrl, () => this.#note(refuse('browser_download').message));
    devTools.on(
      'Page.javascriptDialogOpening',
      z.object({ type: z.string(), message: z.string() }),
      ({ type, message }) => {
        // Nobody approved a yes to the page's question.
        devTools.tell('Page.handleJavaScriptDialog', { accept: type === 'beforeunload' });
        if (message) this.#note(`The page showed a message, which was dismissed: ${message.slice(0, 300)}`);
      },
    );
  }
}
