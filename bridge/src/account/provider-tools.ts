import type { CodexAccountApi } from '../codex/account-api.ts';
import type { Feed } from '../events/feed.ts';

export type ProviderToolset = Record<'web_search' | 'image_generation', boolean>;

/** Which of the tools that run at OpenAI the account has. */
export class ProviderTools {
  readonly #api: CodexAccountApi;
  #known: ProviderToolset | undefined;

  constructor(api: CodexAccountApi, feed: Feed) {
    this.#api = api;
    feed.on('account.changed', () => {
      this.#known = undefined;
    });
  }

  async read(plan: string | null): Promise<ProviderToolset> {
    this.#known ??= await this.#api.providerTools();
    // Codex reports images for every plan, but does not offer them on the free one.
    return { ...this.#known, image_generation: this.#known.image_generation && plan !== 'free' };
  }
}
