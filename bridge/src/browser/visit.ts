// One turn's use of the browser: its worker, its quotas, and the sites that a person has allowed it.
import * as z from 'zod';
import { problemOf, type Refusal } from '../contract/refusal.ts';
import type { Consent } from '../gate/consent.ts';
import type { Waiver } from '../gate/tool.ts';
import type { TurnContext } from '../gate/turn-context.ts';
import type { RunningWorker } from '../workers/kind.ts';
import type { Workers } from '../workers/workers.ts';
import { needOf } from './consent.ts';
import { DevTools } from './devtools.ts';
import { launchOf, PROXY_PIPE } from './kind.ts';
import { Navigation } from './navigation.ts';
import { Page } from './page.ts';
import { serveProxy } from './proxy.ts';
import { QUOTAS, refuse } from './refusals.ts';
import type { Sites } from './sites.ts';

/** A Raspberry Pi first has to read Chromium from its SD card. */
const START_SECONDS = 120;

export interface VisitParts {
  workers: Workers;
  sites: Sites;
  consent: Consent;
}

export interface Tab {
  page: Page;
  navigation: Navigation;
}

export class Visit {
  readonly #parts: VisitParts;
  readonly #turn: TurnContext;
  readonly #used = { actions: 0, captures: 0, bytes: 0, connections: 0 };
  readonly #refs = { next: 1 };
  readonly #approved = new Set<string>();
  /** The site that the latest step was allowed to go to. */
  #site = '';
  #worker: RunningWorker | undefined;
  #tab: Tab | undefined;
  /** Why the Bridge itself closed the browser. */
  #cause: Refusal | undefined;
  #last: Promise<unknown> = Promise.resolve();

  constructor(parts: VisitParts, turn: TurnContext) {
    this.#parts = parts;
    this.#turn = turn;
  }

  /** Throws once the turn has had its share. */
  spend(what: 'actions' | 'captures'): void {
    if (this.#used.bytes > QUOTAS.megabytes * 1e6) throw refuse('browser_bytes');
    if (this.#used.connections > QUOTAS.connections) throw refuse('browser_connections');
    if (++this.#used[what] > QUOTAS[what]) throw refuse(`browser_${what}`);
  }

  /** An approval holds for the turn. */
  waiverFor(site: string): Waiver | undefined {
    return this.#approved.has(site) ? 'in_every_mode' : undefined;
  }

  isGranted(site: string): boolean {
    return this.#parts.consent.isGiven({ needs: [needOf(site)] }, this.#turn);
  }

  /** Lets the tab go to a site. One that only a grant covers is not remembered, since the grant can be revoked. */
  allow(site: string, byPerson: boolean): void {
    this.#site = site;
    if (byPerson) this.#approved.add(site);
  }

  /** Runs one step at a time, for a bounded time. With `start`, it starts a browser if none is running. */
  use<T>(step: (tab: Tab) => Promise<T>, { start = false } = {}): Promise<T> {
    const result = this.#last.then(async () => {
      if (start && this.#worker?.revoked.aborted) await this.#takeEnding();
      if (start && !this.#worker) await this.#start();
      return this.#bounded(QUOTAS.answerSeconds, () =>
        this.#tab ? step(this.#tab) : Promise.reject(refuse('browser_no_page')),
      );
    });
    this.#last = result.catch(() => {});
    return result;
  }

  async #bounded<T>(seconds: number, work: () => Promise<T>): Promise<T> {
    const overdue = setTimeout(() => this.#close(refuse('browser_stuck')), seconds * 1000);
    try {
      return await work();
    } catch (error) {
      throw this.#worker?.revoked.aborted ? await this.#takeEnding() : error;
    } finally {
      clearTimeout(overdue);
    }
  }

  /** Waits until nothing of the browser is left, tells the person why it ended, and makes way for a new one. */
  async #takeEnding(): Promise<Refusal | undefined> {
    const ended = await this.#worker?.ended;
    const refusal = this.#cause ?? ended?.refusal;
    this.#worker = this.#tab = this.#cause = undefined;
    if (refusal && !this.#turn.signal.aborted) this.#turn.report(refusal.problem);
    return refusal;
  }

  readonly #close = (cause: Refusal): void => {
    if (!this.#worker || this.#worker.revoked.aborted) return;
    this.#cause = cause;
    void this.#worker.stop();
  };

  async #start(): Promise<void> {
    const { workers, sites, consent } = this.#parts;
    const devTools = new DevTools();
    const launch = { ...launchOf(devTools), signal: this.#turn.signal };
    const worker = await workers.start('browser', launch).catch((refusal) => {
      if (!this.#turn.signal.aborted) this.#turn.report(problemOf(refusal));
      throw refusal;
    });
    this.#worker = worker;
    const close = (cause: Refusal) => this.#worker === worker && this.#close(cause);
    const onRefused = (host: string, refusal: Refusal) => this.#tab?.navigation.refused(host, refusal);
    serveProxy(worker.pipe(PROXY_PIPE), { sites, traffic: this.#used, onRefused, onExhausted: close });
    devTools.on('Inspector.targetCrashed', z.unknown(), () => close(refuse('browser_crashed')));
    const permits = (site: string) =>
      site === this.#site || consent.isGiven({ needs: [needOf(site)], waived: this.waiverFor(site) }, this.#turn);
    await this.#bounded(START_SECONDS, async () => {
      try {
        const frameId = await devTools.attach(worker);
        const navigation = new Navigation(devTools, frameId, { sites, permits });
        await navigation.enable();
        this.#tab = { navigation, page: new Page(devTools, frameId, this.#refs) };
      } catch (error) {
        close(refuse('browser_crashed'));
        throw error;
      }
    });
  }
}
