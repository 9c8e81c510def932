// The scripted ChatGPT account: device sign-in, token refresh, usage windows and workspace policy.
import { randomUUID } from 'node:crypto';

export interface HttpReply {
  status: number;
  body?: unknown;
  headers?: Record<string, string>;
}

const DAY_SECONDS = 86_400;

const ok = (body: unknown): HttpReply => ({ status: 200, body });
const secondsFromNow = (seconds: number) => Math.round(Date.now() / 1000) + seconds;
const base64url = (value: object) => Buffer.from(JSON.stringify(value)).toString('base64url');
const managed = (contents?: string) => ({
  enterprise_managed: contents ? [{ id: 'scripted-policy', name: 'Scripted policy', contents }] : [],
});

export class ScriptedAccount {
  id = 'scripted-account';
  email = 'demo@example.com';
  plan = 'plus';
  userCode = 'DEMO-12345';
  /** What the person does with the device code. `disabled` is an account that does not allow device codes. */
  login: 'approved' | 'pending' | 'refused' | 'disabled' = 'approved';
  /** When true, the refresh token is no longer accepted. */
  expired = false;
  /** The workspace's policy as TOML, or an HTTP failure. Only business, education and enterprise plans fetch it. */
  policy: { requirements?: string; config?: string } | HttpReply = {};
  /** At most two. */
  usage = [
    { percent: 12, minutes: 300 },
    { percent: 34, minutes: 10_080 },
  ];

  /** `route` is a method and a path; `origin` is the service's own. Undefined for a route that is not known. */
  answer(route: string, origin: string): HttpReply | undefined {
    switch (route) {
      case 'POST /api/accounts/deviceauth/usercode':
        if (this.login === 'disabled') return { status: 404 };
        return ok({ device_auth_id: randomUUID(), user_code: this.userCode, interval: '1' });
      case 'POST /api/accounts/deviceauth/token':
        if (this.login !== 'approved') return { status: this.login === 'pending' ? 403 : 400 };
        return ok({ authorization_code: randomUUID(), code_challenge: 'challenge', code_verifier: 'verifier' });
      case 'POST /oauth/token':
        return this.expired ? { status: 401, body: { error: { code: 'refresh_token_expired' } } } : ok(this.#tokens());
      case 'POST /oauth/revoke':
        return ok({});
      case 'GET /backend-api/wham/accounts/check': {
        // Codex demands an https origin here, and never dials it.
        const workspace_backend_origin = origin.replace(/^http/, 'https');
        return ok({ accounts: [{ id: this.id, workspace_backend_origin, account_routing_override: 'NO_CONSTRAINT' }] });
      }
      case 'GET /backend-api/wham/usage':
        return ok({ plan_type: this.plan, rate_limit: this.#rateLimit() });
      case 'GET /backend-api/wham/config/bundle':
        if ('status' in this.policy) return this.policy;
        return ok({ requirements_toml: managed(this.policy.requirements), config_toml: managed(this.policy.config) });
      case 'GET /backend-api/wham/settings/user':
        return ok({ commit_attribution_enabled: false });
      case 'GET /backend-api/wham/rate-limit-reset-credits':
        return ok({ credits: [], available_count: 0 });
      default:
        return undefined;
    }
  }

  #tokens() {
    const claims = {
      jti: randomUUID(),
      exp: secondsFromNow(DAY_SECONDS),
      email: this.email,
      'https://api.openai.com/auth': {
        chatgpt_account_id: this.id,
        chatgpt_user_id: `${this.id}-user`,
        chatgpt_plan_type: this.plan,
      },
    };
    const token = [base64url({ alg: 'none' }), base64url(claims), 'scripted'].join('.');
    return { access_token: token, id_token: token, refresh_token: randomUUID() };
  }

  #rateLimit() {
    const [primary_window, secondary_window] = this.usage.map(({ percent, minutes }) => ({
      used_percent: percent,
      limit_window_seconds: minutes * 60,
      reset_after_seconds: minutes * 60,
      reset_at: secondsFromNow(minutes * 60),
    }));
    const limit_reached = this.usage.some(({ percent }) => percent >= 100);
    return { allowed: !limit_reached, limit_reached, primary_window, secondary_window };
  }
}
