// Every reply tells Codex how much of the plan is used: a WebSocket in an event, and HTTP in headers.
import type { ScriptedAccount } from './model-account.ts';

function windowsOf({ usage }: ScriptedAccount) {
  return usage.map(({ percent, minutes }, at) => {
    const reset_at = Math.round(Date.now() / 1000) + minutes * 60;
    return [at === 0 ? 'primary' : 'secondary', { used_percent: percent, window_minutes: minutes, reset_at }] as const;
  });
}

export const usageEvent = (account: ScriptedAccount) => ({
  type: 'codex.rate_limits',
  plan_type: account.plan,
  rate_limits: Object.fromEntries(windowsOf(account)),
});

export const usageHeaders = (account: ScriptedAccount) =>
  Object.fromEntries(
    windowsOf(account).flatMap(([name, window]) =>
      Object.entries(window).map(([field, value]) => [`x-codex-${name}-${field.replaceAll('_', '-')}`, value]),
    ),
  );
