import { isDeepStrictEqual } from 'node:util';
import { Refusal } from '../../contract/refusal.ts';
import type { Result } from '../../link/wire/requests.ts';
import { type Config, isConfig, listed } from '../model/config.ts';
import { type Dashboard, dashboardsOf, isAmong, YAML_KINDS } from '../model/items.ts';
import { type Renames, renamedConfig, renamedText } from '../model/renames.ts';
import { dashboardDraft } from './draft-dashboard.ts';
import { editOf, helperDraft, readHelper } from './draft-items.ts';
import { covers, type Draft, type Sources } from './drafts.ts';

type Mentions = Result<'entity_mentions'>;

export const mentionsOf = (entity_ids: string[], { home }: Sources) =>
  home.operation('entity_mentions', { entity_ids });

/** The drafts that carry renames into whatever names the old ids, and the places that they cannot reach. */
export class Followers {
  readonly #renames: Renames;
  readonly #sources: Sources;
  readonly drafts: Draft[] = [];
  /** Places, by the old id that they go on naming. */
  readonly unreached = new Map<string, Set<string>>();

  constructor(renames: Renames, sources: Sources) {
    this.#renames = renames;
    this.#sources = sources;
  }

  /** What is `asked` for in the same batch takes the new ids too. */
  async gather(asked: Draft[]): Promise<void> {
    if (this.#renames.size === 0) return;
    for (const draft of asked) this.#rewrite(draft);
    const mentions = await mentionsOf([...this.#renames.keys()], this.#sources);
    const found = [...(await this.#inFiles(mentions)), ...(await this.#inEntries(mentions))];
    for (const dashboard of await dashboardsOf(this.#sources.home)) found.push(...this.#inDashboard(dashboard));
    await this.#elsewhere();
    this.#miss('something that is hidden from Codex', mentions.in_hidden);
    for (const draft of found) {
      if (asked.some((outer) => covers(outer, draft))) continue;
      if (asked.some((inner) => covers(draft, inner))) this.giveUp(draft);
      else this.drafts.push(draft);
    }
  }

  giveUp(draft: Draft): void {
    const content = JSON.stringify('step' in draft ? draft.step.after : draft.request.text);
    const ids = [...this.#renames].filter(([, fresh]) => new RegExp(`${fresh}\\b`).test(content));
    this.#miss(
      draft.follows ?? '',
      ids.map(([old]) => old),
    );
  }

  #miss(place: string, ids: string[]): void {
    for (const id of ids) this.unreached.set(id, (this.unreached.get(id) ?? new Set<string>()).add(place));
  }

  #idsIn(config: unknown): string[] {
    const whole = { config };
    const names = (rename: [string, string]) => !isDeepStrictEqual(renamedConfig(whole, new Map([rename])), whole);
    return [...this.#renames].filter(names).map(([old]) => old);
  }

  #rewrite(draft: Draft): void {
    if ('request' in draft) draft.request.text &&= renamedText(draft.request.text, this.#renames);
    else if (['helper', 'dashboard'].includes(draft.step.store)) {
      draft.step.after &&= renamedConfig(draft.step.after, this.#renames);
    }
  }

  async #inFiles({ lines }: Mentions): Promise<Draft[]> {
    const items = (await Promise.all(YAML_KINDS.map((kind) => this.#sources.files.list(kind)))).flat();
    const isInItem = isAmong(items);
    for (const { ids, ...place } of lines) if (!isInItem(place)) this.#miss(`${place.file}, line ${place.line}`, ids);
    return items.flatMap((item) => {
      const text = renamedText(item.text, this.#renames);
      if (text === item.text) return [];
      return [{ ...editOf(item, text, this.#sources), follows: `${item.file}, line ${item.line}` }];
    });
  }

  async #inEntries({ entries }: Mentions): Promise<Draft[]> {
    const drafts: Draft[] = [];
    for (const { domain, id, title, helper, ids } of entries) {
      const follows = `the settings of “${title}” (${domain})`;
      const before = helper && (await readHelper({ domain, id }, this.#sources).catch(unlessRefused));
      if (!before) this.#miss(follows, ids);
      else drafts.push({ ...helperDraft({ domain, id }, before, renamedConfig(before, this.#renames)), follows });
    }
    return drafts;
  }

  /** A dashboard in YAML is among the files. */
  #inDashboard(dashboard: Dashboard): Draft[] {
    const follows = `the dashboard “${dashboard.name}”`;
    const inside = (owner: Config, path: (string | number)[]): Draft[] =>
      Object.entries(owner).flatMap(([key, value]) => {
        const isNested = key === 'views' || key === 'sections';
        if (!isNested && key !== 'cards' && key !== 'badges') {
          this.#miss(follows, this.#idsIn(value));
          return [];
        }
        return listed(value).flatMap((before, index) => {
          if (!isConfig(before)) {
            this.#miss(follows, this.#idsIn(before));
            return [];
          }
          if (isNested) return inside(before, [...path, key, index]);
          const after = renamedConfig(before, this.#renames);
          if (isDeepStrictEqual(before, after)) return [];
          return [{ ...dashboardDraft(dashboard, [...path, key], index, { before, after }), follows }];
        });
      });
    return dashboard.mode === 'storage' && dashboard.config ? inside(dashboard.config, []) : [];
  }

  async #elsewhere(): Promise<void> {
    const { home, snapshot } = this.#sources;
    const energy = await home.command({ type: 'energy/get_prefs' }).catch(unlessRefused);
    this.#miss('the energy settings', this.#idsIn(energy));
    for (const { entity_id, attributes } of snapshot.states.values()) {
      if (attributes.device_trackers)
        this.#miss(`the trackers of ${entity_id}`, this.#idsIn(attributes.device_trackers));
    }
  }
}

/** Home Assistant's "no" is an answer. A lost link is not. */
export function unlessRefused(error: unknown): undefined {
  if (error instanceof Refusal && error.status < 500) return undefined;
  throw error;
}
