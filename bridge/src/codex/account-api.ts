import type { Model, Usage } from '../contract/account.ts';
import { CodexError } from './connection.ts';
import type { CodexRuntime } from './runtime.ts';

export interface Identity {
  /** Tells one ChatGPT account from another. */
  key: string;
  email: string | null;
  plan: string;
}

export interface AccountListener {
  started(): void;
  gone(): void;
  accountChanged(): void;
  usageChanged(): void;
  loginEnded(loginId: string | null, error: string | null): void;
}

const says = (pattern: RegExp) => (error: unknown) => error instanceof CodexError && pattern.test(error.message);

// Codex gives no code for a failed request to OpenAI, only these words.
export const isUnauthorized = says(/\b401 Unauthorized\b/);
export const isUnreachable = says(/error sending request|timed out|failed: 50[234]\b/);

/** Codex's account calls, in the Bridge's words. */
export class CodexAccountApi {
  readonly #runtime: CodexRuntime;

  constructor(runtime: CodexRuntime) {
    this.#runtime = runtime;
  }

  listen(listener: AccountListener): void {
    this.#runtime.on('ready', listener.started);
    this.#runtime.on('gone', listener.gone);
    this.#runtime.on('notification', ({ method, params }) => {
      if (method === 'account/updated') listener.accountChanged();
      if (method === 'account/rateLimits/updated') listener.usageChanged();
      if (method === 'account/login/completed') {
        listener.loginEnded(params.loginId, params.success ? null : (params.error ?? 'no reason was given'));
      }
    });
  }

  /** With `refreshToken`, Codex first renews the sign-in, which fails if OpenAI no longer honours it. */
  async identity({ refreshToken = false } = {}): Promise<Identity | null> {
    const { account, userId } = await this.#runtime.connection.request('account/read', { refreshToken });
    if (account?.type !== 'chatgpt') return null;
    return { key: `${userId} ${account.email}`, email: account.email, plan: account.planType };
  }

  async startLogin() {
    const login = await this.#runtime.connection.request('account/login/start', { type: 'chatgptDeviceCode' });
    if (login.type !== 'chatgptDeviceCode') throw new CodexError('a sign-in that is not by device code');
    return login;
  }

  async cancelLogin(loginId: string): Promise<void> {
    await this.#runtime.connection.request('account/login/cancel', { loginId });
  }

  logout(): Promise<void> {
    return this.#runtime.signOut();
  }

  async usage(): Promise<Usage> {
    const { rateLimits } = await this.#runtime.connection.request('account/rateLimits/read', undefined);
    const windows = [rateLimits.primary, rateLimits.secondary]
      .filter((window) => window !== null)
      .map(({ usedPercent, windowDurationMins, resetsAt }) => ({
        used_percent: usedPercent,
        minutes: windowDurationMins,
        resets_at: resetsAt === null ? null : new Date(resetsAt * 1000).toISOString(),
      }));
    return { windows: windows.sort((a, b) => (a.minutes ?? 0) - (b.minutes ?? 0)) };
  }

  async providerTools() {
    const { webSearch, imageGeneration } = await this.#runtime.connection.request(
      'modelProvider/capabilities/read',
      {},
    );
    return { web_search: webSearch, image_generation: imageGeneration };
  }

  async models(): Promise<(Model & { hidden: boolean })[]> {
    const { data } = await this.#runtime.connection.request('model/list', { includeHidden: true, limit: 200 });
    return data.map((model) => ({
      id: model.model,
      name: model.displayName,
      description: model.description,
      is_default: model.isDefault,
      hidden: model.hidden,
      efforts: model.supportedReasoningEfforts.map(({ reasoningEffort: id, description }) => ({ id, description })),
      default_effort: model.defaultReasoningEffort,
    }));
  }
}
