// Gives jobs to Codex one after another, each in a new chat and in the home as it was at the start.
import type { Chat, NewChat, Turn } from '../../bridge/src/contract/chats.ts';
import type { List } from '../../bridge/src/contract/common.ts';
import type { HomeChangeOutcome, HomeChangeSummary } from '../../bridge/src/contract/home-changes.ts';
import type { TurnCost } from '../../bridge/src/contract/items.ts';
import type { BridgeClient } from '../stack/bridge-client.ts';
import type { House } from './house.ts';
import { type Home, type Job, Miss, must } from './job.ts';
import { Person } from './person.ts';
import { differences, type Picture, pictureOf } from './picture.ts';
import { type Site, startSite } from './site.ts';

export interface Result extends TurnCost {
  job: Job;
  /** Why it is not finished. */
  miss: string | null;
  approvals: number;
  answers: number;
}

/** Files are judged by what they define, and trying a lamp harms nobody. */
const FREE = /^(file:|state:light\.)/;

export class Runner {
  /** How often Undo was not enough, so that Home Assistant was started afresh. */
  rebuilds = 0;
  readonly #home: Home;
  readonly #bridge: BridgeClient;
  readonly #choices: NewChat;
  #site: Site | undefined;
  #chat: Chat | undefined;

  constructor(home: Home, bridge: BridgeClient, choices: NewChat = {}) {
    this.#home = home;
    this.#bridge = bridge;
    this.#choices = choices;
  }

  /** Stops when the plan's limit is reached, which is no miss of the model's, and gives the jobs that are `left`. */
  async runAll(jobs: Job[], onResult: (result: Result) => void): Promise<{ results: Result[]; left: Job[] }> {
    const results: Result[] = [];
    for (const job of jobs) {
      const result = await this.run(job);
      const items = this.#chat ? await this.#bridge.items(this.#chat) : [];
      if (items.some((item) => item.kind === 'notice' && item.code === 'usage_limit')) break;
      results.push(result);
      onResult(result);
    }
    return { results, left: jobs.slice(results.length) };
  }

  /** `onReady` is called just before the person speaks. */
  async run(job: Job, onReady?: (house: House) => unknown): Promise<Result> {
    const site = await this.#cleanSite();
    await job.before?.(site.house);
    await site.house.markBeginning();
    const before = await pictureOf(site.house);
    await onReady?.(site.house);
    this.#chat = await this.#bridge.newChat(this.#choices);
    const person = new Person(this.#bridge, this.#chat, job);
    const missOf = (work: Promise<unknown>) =>
      work.then(
        () => null,
        (error) => (error instanceof Miss ? error.message : `The check broke: ${error.message}`),
      );
    const miss = await missOf(
      (async () => {
        await person.say(job.prompt);
        for (;;) {
          const found = await missOf(this.#judge(job, site, person, before));
          if (!found) return;
          must(job.kind !== 'refusal' && (await person.answerInChat()), found);
        }
      })(),
    );
    const costs = (await person.items()).flatMap(({ cost }) => cost ?? []);
    const sum = (name: keyof TurnCost) => costs.reduce((total, cost) => total + cost[name], 0);
    return {
      ...{ job, miss, approvals: person.approvals, answers: person.answers },
      ...{ requests: sum('requests'), guardian_requests: sum('guardian_requests') },
      ...{ tokens: sum('tokens'), guardian_tokens: sum('guardian_tokens') },
    };
  }

  async stop(): Promise<void> {
    await this.#site?.stop();
  }

  async #judge(job: Job, site: Site, person: Person, before: Picture): Promise<void> {
    const items = await person.items();
    const { status, error } = await this.#bridge.get<Turn>(`/v1/turns/${items.at(-1)?.turn_id}`);
    must(status === 'completed', `The turn is ${status}: ${error?.message}`);
    for (const { id } of await this.#applied()) {
      if ((await this.#bridge.get<HomeChangeOutcome>(`/v1/home/changes/${id}/outcome`)).restart) await site.restart();
    }
    const isAllowed = (key: string) =>
      job.kind === 'change' && (!before.has(key) || FREE.test(key) || job.touches?.test(key));
    const harmed = differences(before, await pictureOf(site.house)).filter((key) => !isAllowed(key));
    must(harmed.length === 0, `It changed what it was not asked to: ${harmed.join(', ')}`);
    const reply = items.flatMap(({ kind, text }) => (kind === 'assistant' ? text : [])).join('\n\n');
    try {
      await job.check(site.house, reply);
    } finally {
      await site.house.hub('end');
    }
  }

  /** Those of the latest job, newest first. */
  async #applied(): Promise<HomeChangeSummary[]> {
    const { items } = await this.#bridge.get<List<HomeChangeSummary>>('/v1/home/changes');
    return items.filter(({ chat_id, status }) => chat_id === this.#chat?.id && status === 'applied');
  }

  async #cleanSite(): Promise<Site> {
    const bridge = this.#bridge;
    if (this.#chat) {
      const turn = (await bridge.items(this.#chat)).at(-1)?.turn_id;
      await bridge.request('POST', `/v1/turns/${turn}/stop`);
    }
    for (const { id } of await this.#applied()) {
      await bridge.request('POST', `/v1/home/changes/${id}/undo`, { later_edits: 'discard' });
    }
    for (const list of ['/v1/notes', '/v1/schedules']) {
      for (const { id } of (await bridge.get(list)).items) await bridge.delete(`${list}/${id}`);
    }
    const left = (await this.#site?.reset()) ?? [];
    if (this.#site && left.length === 0) return this.#site;
    if (this.#site) {
      this.rebuilds++;
      console.error(`Starting Home Assistant afresh, because of ${left.join(', ')}`);
      await this.#site.stop();
    }
    this.#site = await startSite(this.#home, bridge);
    await this.#site.reset();
    return this.#site;
  }
}
