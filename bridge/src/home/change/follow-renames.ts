import { Refusal } from '../../contract/refusal.ts';
import type { Result } from '../../link/wire/requests.ts';
import { type Config, isConfig, listed } from '../model/config.ts';
import { followed, type Written } from '../model/followed.ts';
import { type Dashboard, dashboardsOf, isAmong, YAML_KINDS } from '../model/items.ts';
import { oldIdsAmong, oldIdsIn, type Renames } from '../model/renames.ts';
import { covers, type Draft, type Sources } from './drafts.ts';
import { dashboardDraft } from './kinds/dashboard-drafts.ts';
import { editOf, helperDraft, readHelper } from './kinds/draft-items.ts';

type Mentions = Result<'entity_mentions'>;

/** Something that may name an old id, and what to do if its text changes. */
interface Candidate extends Written {
  place: string;
  change(text: string): Draft | undefined;
}

const asJson = (kind: string, config: Config) => ({ kind, config, text: JSON.stringify(config) });

/** What was asked for is changed in place. */
export function asCandidate(draft: Draft): Candidate[] {
  if ('request' in draft) {
    const { request } = draft;
    const change = (text: string) => void Object.assign(request, { text });
    const place = `the proposed ${request.kind}${request.ref ? ` ${request.ref}` : ''}`;
    return request.text ? [{ kind: request.kind, text: request.text, place, change }] : [];
  }
  const { step } = draft;
  if (!step.after || !['helper', 'dashboard'].includes(step.store)) return [];
  const change = (text: string) => void Object.assign(step, { after: JSON.parse(text) });
  return [{ ...asJson(step.store, step.after), place: `the proposed ${step.store}`, change }];
}

/** A dashboard's cards and badges. The rest of it goes to `miss`. A dashboard in YAML is among the files. */
export function partsOf(dashboard: Dashboard, miss: (place: string, value: unknown) => void): Candidate[] {
  const place = `the dashboard “${dashboard.name}”`;
  const outOfReach = (value: unknown) => {
    miss(place, value);
    return [];
  };
  const inside = (owner: Config, path: (string | number)[]): Candidate[] =>
    Object.entries(owner).flatMap(([key, value]) => {
      const isNested = key === 'views' || key === 'sections';
      if (!isNested && key !== 'cards' && key !== 'badges') return outOfReach(value);
      return listed(value).flatMap((before, index) => {
        if (!isConfig(before)) return outOfReach(before);
        if (isNested) return inside(before, [...path, key, index]);
        const change = (text: string) =>
          dashboardDraft(dashboard, [...path, key], index, { before, after: JSON.parse(text) });
        return [{ ...asJson('dashboard', before), place, change }];
      });
    });
  return dashboard.mode === 'storage' && dashboard.config ? inside(dashboard.config, []) : [];
}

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
    const { home } = this.#sources;
    const mentions = await home.operation('entity_mentions', { entity_ids: [...this.#renames.keys()], calls: false });
    const existing = [
      ...(await this.#inFiles(mentions)),
      ...(await this.#inEntries(mentions)),
      ...(await dashboardsOf(home)).flatMap((dashboard) =>
        partsOf(dashboard, (place, value) => this.#miss(place, oldIdsIn(value, this.#renames))),
      ),
    ];
    const found = await this.#follow([...asked.flatMap(asCandidate), ...existing], asked);
    await this.#inMacros(mentions);
    await this.#elsewhere();
    this.#miss('something that is hidden from Codex', mentions.in_hidden);
    for (const draft of found) {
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

  async #follow(candidates: Candidate[], asked: Draft[]): Promise<Draft[]> {
    const results = await followed(this.#sources.home, candidates, this.#renames);
    return candidates.flatMap(({ text: before, place, change }, index) => {
      const { text = before, left = [] } = results[index] ?? {};
      if (text === before && left.length === 0) return [];
      const draft = change(text);
      if (draft && asked.some((outer) => covers(outer, draft))) return [];
      this.#miss(place, left);
      return draft && text !== before ? { ...draft, follows: place } : [];
    });
  }

  async #inFiles({ lines }: Mentions): Promise<Candidate[]> {
    const items = (await Promise.all(YAML_KINDS.map((kind) => this.#sources.files.list(kind)))).flat();
    const isInItem = isAmong(items);
    for (const { ids, ...place } of lines) if (!isInItem(place)) this.#miss(`${place.file}, line ${place.line}`, ids);
    return items.map((item) => ({
      ...item,
      place: `${item.file}, line ${item.line}`,
      change: (text) => editOf(item, text, this.#sources),
    }));
  }

  /** A line that spells an old id is listed already. A macro can also put one together. */
  async #inMacros({ lines }: Mentions): Promise<void> {
    const listedAlready = new Set(lines.flatMap(({ file, ids }) => ids.map((id) => `${file} ${id}`)));
    for (const { file, references } of await this.#sources.home.operation('macro_references', {})) {
      const ids = oldIdsAmong(references, this.#renames).filter((id) => !listedAlready.has(`${file} ${id}`));
      this.#miss(file, ids);
    }
  }

  async #inEntries({ entries }: Mentions): Promise<Candidate[]> {
    const candidates: Candidate[] = [];
    for (const { domain, id, title, helper, ids } of entries) {
      const place = `the settings of “${title}” (${domain})`;
      const before = helper && (await readHelper({ domain, id }, this.#sources).catch(unlessRefused));
      if (before) {
        const change = (text: string) => helperDraft({ domain, id }, before, JSON.parse(text));
        candidates.push({ ...asJson('helper', before), place, change });
      } else this.#miss(place, ids);
    }
    return candidates;
  }

  async #elsewhere(): Promise<void> {
    const { home, snapshot } = this.#sources;
    const energy = await home.command({ type: 'energy/get_prefs' }).catch(unlessRefused);
    this.#miss('the energy settings', oldIdsIn(energy, this.#renames));
    for (const { entity_id, attributes } of snapshot.states.values()) {
      if (attributes.device_trackers)
        this.#miss(`the trackers of ${entity_id}`, oldIdsIn(attributes.device_trackers, this.#renames));
    }
  }
}

/** Home Assistant's "no" is an answer. A lost link is not. */
export function unlessRefused(error: unknown): undefined {
  if (error instanceof Refusal && error.status < 500) return undefined;
  throw error;
}
