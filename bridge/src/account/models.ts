import type { CodexAccountApi } from '../codex/account-api.ts';
import type { Model } from '../contract/account.ts';
import type { Problem } from '../contract/common.ts';
import { Refusal } from '../contract/refusal.ts';
import type { Feed } from '../events/feed.ts';

const FRESH_MS = 10 * 60_000;
/** How long a model that OpenAI refused is passed over. */
const PASS_OVER_MS = 6 * 3_600_000;
/** The catalogue gives no size or price, so a small model is known by its name or description. */
const SMALL = [/\b(mini|nano|luna)\b/i, /\b(small|affordable|cheap|fast)/i];

interface Choice {
  model: string | null;
  effort: string | null;
}

type Listed = Awaited<ReturnType<CodexAccountApi['models']>>;

export interface Settled {
  model: string;
  effort: string;
  /** The model that was wanted, if this one stands in for it. */
  insteadOf: string | undefined;
}

export const standInNotice = ({ model, insteadOf }: Settled, purpose = ''): Problem => ({
  code: 'model_retired',
  message: `${insteadOf} is no longer offered, so ${model} answers instead${purpose}.`,
});

function pick(models: Listed, { model, effort }: Choice) {
  const offered = models.filter(({ hidden }) => !hidden);
  const used = models.find(({ id }) => id === model) ?? models.find(({ is_default }) => is_default) ?? offered[0];
  if (!used) throw new Refusal(503, 'model_unavailable', 'Codex offers this account no model.');
  return { model: used.id, effort: used.efforts.find(({ id }) => id === effort)?.id ?? used.default_effort };
}

const standingIn = (used: Omit<Settled, 'insteadOf'>, wanted: string): Settled => ({
  ...used,
  insteadOf: used.model === wanted ? undefined : wanted,
});

function pickSmall(models: Listed) {
  const offered = models.filter(({ hidden }) => !hidden);
  const [small] = SMALL.flatMap((sign) => offered.filter(({ id, description }) => sign.test(`${id} ${description}`)));
  return pick(models, { model: small?.id ?? null, effort: 'low' });
}

/** The models that Codex offers this account. */
export class Models {
  readonly #api: CodexAccountApi;
  /** Listed models that OpenAI refused, and when each is tried again. */
  readonly #refusedUntil = new Map<string, number>();
  #known: Listed = [];
  #freshUntil = 0;

  constructor(api: CodexAccountApi, feed: Feed) {
    this.#api = api;
    feed.on('account.changed', () => {
      this.#freshUntil = 0;
      this.#refusedUntil.clear();
    });
  }

  async list(): Promise<Model[]> {
    this.#freshUntil = 0;
    return (await this.#all()).filter(({ hidden }) => !hidden);
  }

  /** Refuses a new choice that Codex does not offer. */
  async check({ model, effort }: Choice): Promise<void> {
    if (!model && !effort) return;
    const settled = pick(await this.#all(), { model, effort });
    if (model && settled.model !== model)
      throw new Refusal(400, 'unknown_model', `Codex offers no model called ${model}.`);
    if (effort && settled.effort !== effort) {
      throw new Refusal(400, 'unknown_effort', `${settled.model} has no effort called ${effort}.`);
    }
  }

  /** Says what to run for a saved choice, which may have been retired or refused since. */
  async settle(choice: Choice): Promise<Settled> {
    const all = await this.#all();
    return standingIn(pick(this.#usable(all), choice), choice.model ?? pick(all, choice).model);
  }

  /** A small model at low effort, or the default model when the account has none. */
  async smallest(): Promise<Settled> {
    const all = await this.#all();
    return standingIn(pickSmall(this.#usable(all)), pickSmall(all).model);
  }

  /** Calls `use` again with the next choice while OpenAI refuses the model, unless `mayRepeat` forbids it. */
  async withFallback<T>(
    choose: () => Promise<Settled>,
    use: (choice: Settled) => Promise<T>,
    mayRepeat = () => true,
  ): Promise<T> {
    const tried = new Set<string>();
    for (let choice = await choose(); !tried.has(choice.model); choice = await choose()) {
      tried.add(choice.model);
      try {
        return await use(choice);
      } catch (error) {
        if (!(error instanceof Refusal) || error.code !== 'model_unavailable') throw error;
        this.#passOver(choice.model);
        if (!mayRepeat()) throw error;
      }
    }
    const message =
      "OpenAI refused every model that it lists for this account. Check the account's plan, or try again later.";
    throw new Refusal(502, 'model_unavailable', message);
  }

  #passOver(model: string): void {
    this.#refusedUntil.set(model, performance.now() + PASS_OVER_MS);
    // With none left, the fault is not one model's, and remembering it would outlast it.
    if (this.#usable(this.#known).every(({ hidden }) => hidden)) this.#refusedUntil.clear();
  }

  #usable(models: Listed): Listed {
    return models.filter(({ id }) => (this.#refusedUntil.get(id) ?? 0) <= performance.now());
  }

  async #all() {
    if (performance.now() >= this.#freshUntil) {
      this.#known = await this.#api.models();
      this.#freshUntil = performance.now() + FRESH_MS;
    }
    return this.#known;
  }
}
