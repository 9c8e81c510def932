// A check's hands and eyes in real Home Assistant. Nothing here goes through the Bridge.
import type { Connection, HassEntity } from 'home-assistant-js-websocket';
import { Temporal } from 'temporal-polyfill';
import { must } from './job.ts';

// biome-ignore lint/suspicious/noExplicitAny: a check asserts on the shape of a reply, so it need not declare it
export type Json = any;
type States = Record<string, string | number>;

export const MINUTES = 60;
export const HOURS = 3600;

export class House {
  /** When the job was given, in the home's zone. */
  began: Temporal.ZonedDateTime;
  /** The states at that time. */
  atFirst: HassEntity[] = [];
  readonly config: string;
  readonly #socket: Connection;

  constructor(socket: Connection, config: string, zone: string) {
    this.#socket = socket;
    this.config = config;
    this.began = Temporal.Now.zonedDateTimeISO(zone);
  }

  ws = <T = Json>(type: string, fields: object = {}) => this.#socket.sendMessagePromise<T>({ type, ...fields });
  /** A command of `hub/trial.py`. */
  hub = <T = Json>(name: string, fields: object = {}) => this.ws<T>('hub', { do: name, with: fields });

  async markBeginning(): Promise<void> {
    this.began = Temporal.Now.zonedDateTimeISO(this.began.timeZoneId);
    this.atFirst = await this.states();
  }

  /** Midnight, so many days from the day of the job. */
  day = (days: number) => this.began.startOfDay().add({ days });

  /** Starts a trial from the home as Codex left it, on a coming day of the week (1 is Monday). */
  at(time: string, states: States = {}, weekday = 3): Promise<void> {
    const day = this.day(1 + ((weekday - this.began.dayOfWeek + 6) % 7));
    return this.hub('begin', { at: day.withPlainTime(time).epochMilliseconds / 1000, states });
  }

  /** Has a device report this, and gives the home two seconds. */
  async set(entity_id: string, state: string | number): Promise<void> {
    await this.hub('set', { entity_id, state });
    await this.wait(2);
  }

  async act(action: string, entity_id: string, data: object = {}): Promise<void> {
    await this.hub('act', { action, data: { entity_id, ...data } });
    await this.wait(2);
  }

  wait = (seconds: number) => this.hub<void>('advance', { seconds });
  states = () => this.ws<HassEntity[]>('get_states');
  entity = async (id: string) => (await this.states()).find(({ entity_id }) => entity_id === id);

  async expect(wanted: States, when: string): Promise<void> {
    const states = await this.states();
    for (const [id, state] of Object.entries(wanted)) {
      const found = states.find(({ entity_id }) => entity_id === id)?.state;
      const isSo = typeof state === 'number' ? Math.abs(Number(found) - state) <= 0.06 : found === state;
      must(isSo, `${when}, ${id} is ${found}, not ${state}`);
    }
  }

  async expectAttribute(id: string, name: string, wanted: number, when: string, margin = 0): Promise<void> {
    const found = (await this.entity(id))?.attributes[name];
    must(Math.abs(found - wanted) <= margin, `${when}, the ${name} of ${id} is ${found}, not ${wanted}`);
  }

  /** Whether a phone, or this one, has been sent anything in this trial. */
  async expectMessage(wanted: boolean, when: string, phone = ''): Promise<void> {
    const calls = await this.hub<{ action: string }[]>('calls');
    const isSent = calls.some(({ action }) => action.startsWith(`notify.mobile_app_${wanted ? phone : ''}`));
    must(isSent === wanted, `${when}, ${wanted ? 'no' : 'a'} message is sent`);
  }

  /** The entities of these domains that were not there before the job. */
  async added(...domains: string[]): Promise<HassEntity[]> {
    const old = new Set(this.atFirst.map(({ entity_id }) => entity_id));
    const isNew = ({ entity_id }: HassEntity) => !old.has(entity_id) && domains.includes(entity_id.split('.')[0] ?? '');
    return (await this.states()).filter(isNew);
  }

  /** The new entity with a name like this, or else the only new one. */
  async theNew(name: RegExp, ...domains: string[]): Promise<string> {
    const added = await this.added(...domains);
    const named = added.find(({ entity_id, attributes }) => name.test(`${entity_id} ${attributes.friendly_name}`));
    const found = named ?? (added.length === 1 ? added[0] : undefined);
    must(found, `There is no new ${domains.join(' or ')} like ${name}`);
    return found.entity_id;
  }

  /** Null if the registry lacks it. */
  entry = async (id: string) => (await this.ws('config/entity_registry/get_entries', { entity_ids: [id] }))[id];
  list = (registry: string) => this.ws<Json[]>(`config/${registry}_registry/list`);
  render = (template: string) => this.#render(`{{ (${template}) | to_json }}`);
  areaOf = (id: string): Promise<string | null> => this.#render(`{{ [area_name('${id}')] }}`).then(([name]) => name);

  async #render(template: string): Promise<Json> {
    const { promise, resolve } = Promise.withResolvers<Json>();
    const end = await this.#socket.subscribeMessage(resolve, { type: 'render_template', template });
    const { result } = await promise;
    await end();
    return typeof result === 'string' ? JSON.parse(result) : result;
  }

  /** Every dashboard that is not generated, by its path. */
  async dashboards(): Promise<Record<string, Json>> {
    const listed = await this.ws<{ url_path: string }[]>('lovelace/dashboards/list');
    const read = async ({ url_path }: { url_path: string }) => [
      url_path,
      await this.ws('lovelace/config', { url_path, force: true }).catch(() => null),
    ];
    return Object.fromEntries(await Promise.all(listed.map(read)));
  }

  /** The entities of the home that a dashboard or a part of one shows, by name or by their area. */
  async shownBy(part: unknown): Promise<string[]> {
    const text = JSON.stringify(part ?? null);
    const shown = new Set(text.match(/\b[a-z_]+\.\w+/g));
    for (const [, area] of text.matchAll(/"area":"(\w+)"/g)) {
      for (const id of await this.render(`area_entities('${area}')`)) shown.add(id);
    }
    return (await this.states()).map(({ entity_id }) => entity_id).filter((id) => shown.has(id));
  }

  /** What a meter counted on each day from `first` up to `end`, both in days from the job's. */
  async daily(id: string, first: number, end: number): Promise<number[]> {
    const [start_time, end_time] = [first, end].map((days) => this.day(days).toInstant().toString());
    const asked = { statistic_ids: [id], period: 'day', types: ['change'], start_time, end_time };
    const rows: { start: number; change: number }[] = (await this.ws('recorder/statistics_during_period', asked))[id];
    return rows.filter(({ start }) => start < this.day(end).epochMilliseconds).map(({ change }) => change);
  }

  used = async (id: string, first: number, end: number) => (await this.daily(id, first, end)).reduce((a, b) => a + b);

  /** The states that an entity had on a day, from the one that it began with. */
  async history(id: string, days: number): Promise<{ state: string; at: number }[]> {
    const [start_time, end_time] = [days, days + 1].map((day) => this.day(day).toInstant().toString());
    const asked = { entity_ids: [id], start_time, end_time, no_attributes: true };
    const rows: { s: string; lu: number }[] = (await this.ws('history/history_during_period', asked))[id];
    return rows.map(({ s, lu }) => ({ state: s, at: lu }));
  }

  /** Says this to Home Assistant's own voice assistant. */
  async tellAssist(text: string, language: string): Promise<void> {
    await this.ws('conversation/process', { text, language });
  }
}
