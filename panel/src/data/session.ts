import { Api } from './api.ts';
import { ChatList } from './chats.ts';
import { call, itemsOf } from './client.ts';
import type { Capabilities, Problem, SequencedEvent } from './contract.ts';
import { Drafts } from './drafts.ts';
import { Feed, type FeedListener } from './feed.ts';
import type { Hass } from './hass.ts';
import { ProjectList } from './projects.ts';
import { Resource } from './resource.ts';
import { Signal } from './store.ts';

/** What every screen shares. Elements watch only the stores that they show. */
export class Session implements FeedListener {
  readonly hass: () => Hass;
  readonly api: Api;
  readonly feed: Feed;
  readonly chats: ChatList;
  readonly pinned: ChatList;
  readonly projects: ProjectList;
  readonly drafts: Drafts;
  /** Fires when `hass().states` may have changed, which in a large home is many times a second. */
  readonly states = new Signal();
  readonly health = new Resource(() => call(this.api, 'GET health'));
  readonly capabilities = new Resource(() => call(this.api, 'GET capabilities'));
  readonly account = new Resource(() => call(this.api, 'GET account'));
  readonly usage = new Resource(() => call(this.api, 'GET account/usage'));
  readonly restore = new Resource(() => call(this.api, 'GET restore'));
  readonly models = new Resource(() => itemsOf(call(this.api, 'GET models')));
  readonly inbox = new Resource(() => itemsOf(call(this.api, 'GET inbox')));
  readonly host = new Resource(() => itemsOf(call(this.api, 'GET host/selections')));

  constructor(hass: () => Hass) {
    this.hass = hass;
    this.api = new Api(hass);
    this.feed = new Feed(hass().connection);
    this.chats = new ChatList(this.api);
    this.pinned = new ChatList(this.api, { pinned: true });
    this.projects = new ProjectList(this.api);
    this.drafts = new Drafts(localStorage, `codex-bridge:draft:${hass().user?.id}:`);
    this.feed.listen(this);
    for (const list of [this.chats, this.pinned, this.projects]) this.feed.listen(list);
  }

  /** Why something that every screen needs could not be fetched. */
  get problem(): Problem | undefined {
    return this.health.problem ?? this.capabilities.problem ?? this.account.problem;
  }

  can(name: keyof Capabilities): boolean {
    return this.feed.status === 'online' && this.capabilities.value?.[name].available === true;
  }

  connected(): void {
    this.health.load();
    this.restore.load();
    this.inbox.load();
    this.host.load();
    this.#loadAccount();
  }

  receive(event: SequencedEvent): void {
    if (event.type === 'health.updated') this.health.set(event.health);
    if (event.type === 'health.updated' || event.type === 'account.changed') this.#loadAccount();
    if (event.type === 'settings.updated' || event.type === 'host.changed') this.capabilities.load();
    if (event.type === 'host.changed') this.host.load();
    if (event.type === 'restore.changed') this.restore.load();
    if (event.type === 'chat.deleted') this.drafts.write(event.chat_id, '');
    if (event.type === 'inbox.changed') this.inbox.load();
    if (event.type === 'usage.changed') this.#loadIfSignedIn(this.usage);
  }

  async #loadAccount(): Promise<void> {
    await Promise.all([this.account.load(), this.capabilities.load()]);
    this.#loadIfSignedIn(this.models);
    this.#loadIfSignedIn(this.usage);
  }

  #loadIfSignedIn<T>(resource: Resource<T>): void {
    if (this.account.value?.status === 'signed_in') resource.load();
    else resource.set(undefined);
  }
}
