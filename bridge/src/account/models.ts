import type { CodexAccountApi } from '../codex/account-api.ts';
import type { Model } from '../contract/account.ts';
import { Refusal } from '../contract/refusal.ts';
import type { Feed } from '../events/feed.ts';

const FRESH_MS = 10 * 60_000;
/** The catalogue gives no size or price, so a small model is known by its name or description. */
const SMALL = [/\b(mini|nano|luna)\b/i, /\b(small|affordable|cheap|fast)/i];

interface Choice {
  model: string | null;
  effort: string | null;
}

/** The models that Codex offers this account. */
export class Models {
  readonly #api: CodexAccountApi;
  #known: Awaited<ReturnType<CodexAccountApi['models']>> = [];
  #freshUntil = 0;

  constructor(api: CodexAccountApi, feed: Feed) {
    this.#api = api;
    feed.on('account.changed', () => {
      this.#freshUntil = 0;
    });
  }

  async list(): Promise<Model[]> {
    this.#freshUntil = 0;
    return (await this.#all()).filter(({ hidden }) => !hidden);
  }

  /** Refuses a new choice that Codex does not offer. */
  async check({ model, effort }: Choice): Promise<void> {
    if (!model && !effort) return;
    const settled = await this.settle({ model, effort });
    if (settled.retired) throw new Refusal(400, 'unknown_model', `Codex offers no model called ${model}.`);
    if (effort && settled.effort !== effort) {
      throw new Refusal(400, 'unknown_effort', `${settled.model} has no effort called ${effort}.`);
    }
  }

  /** Says what to run for a saved choice, which may have been retired since. */
  async settle({ model, effort }: Choice): Promise<{ model: string; effort: string; retired: boolean }> {
    const all = await this.#all();
    const chosen = all.find(({ id }) => id === model);
    const used = chosen ?? all.find(({ is_default }) => is_default) ?? all[0];
    if (!used) throw new Refusal(503, 'model_unavailable', 'Codex offers this account no model.');
    return {
      model: used.id,
      effort: used.efforts.find(({ id }) => id === effort)?.id ?? used.default_effort,
      retired: model !== null && !chosen,
    };
  }

  /** A small model at low effort, or the default model when the account has none. */
  async smallest(): Promise<{ model: string; effort: string }> {
    const offered = (await this.#all()).filter(({ hidden }) => !hidden);
    const [small] = SMALL.flatMap((sign) => offered.filter(({ id, description }) => sign.test(`${id} ${description}`)));
    const { model, effort } = await this.settle({ model: small?.id ?? null, effort: 'low' });
    return { model, effort };
  }

  async #all() {
    if (performance.now() >= this.#freshUntil) {
      this.#known = await this.#api.models();
      this.#freshUntil = performance.now() + FRESH_MS;
    }
    return this.#known;
  }
}
