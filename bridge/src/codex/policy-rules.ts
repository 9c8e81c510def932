// What a ChatGPT workspace's policy may set. Codex ranks its requirements above the Bridge's own, and its API shows
// only some of them. So the policy's own text is judged, and a key that is not listed here is refused.
import { FEATURES_OFF } from './configuration.ts';

type Table = Record<string, unknown>;
/** A table of rules judges each key of a table, and `*` stands for any other key. */
type Rule = ((value: unknown) => boolean) | { [key: string]: Rule };

const any = () => true;
const never = () => false;
const is = (wanted: unknown) => (value: unknown) => value === wanted;
const includes = (wanted: string) => (value: unknown) => Array.isArray(value) && value.includes(wanted);
const each = (keys: string[], rule: Rule) => Object.fromEntries(keys.map((key) => [key, rule]));
const isTable = (value: unknown): value is Table => typeof value === 'object' && value !== null;

/** Any feature but hooks may be off. Few may be on, since a thread could then not turn them off. */
const FEATURES: Record<string, Rule> = {
  '*': is(false),
  ...each(['hooks', 'codex_hooks'], is(true)),
  ...each(['personality', 'fast_mode', 'unified_exec', 'enable_request_compression'], any),
};

const MODEL_CHOICES = [
  'model',
  'model_reasoning_effort',
  'model_reasoning_summary',
  'model_verbosity',
  'plan_mode_reasoning_effort',
  'review_model',
  'personality',
  'service_tier',
];
/** These concern other Codex clients, or parts that the Bridge keeps off. */
const UNUSED = ['apps', 'plugins', 'marketplaces', 'feedback', 'windows', 'check_for_update_on_startup'];

const REQUIREMENTS: Rule = {
  ...each(UNUSED, any),
  ...each(['browser_use', 'computer_use', 'in_app_browser', 'allow_browser_and_computer_use'], any),
  ...each(['allow_appshots', 'allow_remote_control'], any),
  // Codex's own approvals are never asked for.
  ...each(['allowed_approvals_reviewers', 'guardian_policy_config', 'guardian_extra_policy'], any),
  // These only narrow what is on offer.
  ...each(['allowed_login_methods', 'allowed_chatgpt_workspaces', 'allowed_model_providers'], any),
  ...each(['enforce_residency', 'models'], any),
  // A list of the hosts that Codex may reach shuts out the gate, and it is on unless it says otherwise.
  application: { storage: any, network: (network) => isTable(network) && network.enabled === false },
  // Where stored pages are not allowed, Codex falls back to a search that opens any address.
  allowed_web_search_modes: (modes) =>
    Array.isArray(modes) && (modes.includes('cached') || modes.every(is('disabled'))),
  additional_developer_instructions: any,
  allow_local: is(true),
  allow_login_shell: is(false),
  allow_managed_hooks_only: is(true),
  allowed_approval_policies: includes('never'),
  allowed_sandbox_modes: includes('workspace-write'),
  allowed_permission_profiles: { '*': any, work: is(true), observe: is(true) },
  default_permissions: is('work'),
  permissions: { '*': any, work: never, observe: never, filesystem: { deny_read: any } },
  // A list of the servers that may be configured, which starts none.
  mcp_servers: { '*': any, gate: never, tools: never },
  rules: { prefix_rules: (rules) => Array.isArray(rules) && rules.every((rule) => rule?.decision !== 'allow') },
  hooks: {},
  features: FEATURES,
  feature_requirements: FEATURES,
};

/** A policy's defaults rank below the Bridge's configuration, but tables merge, and other keys take effect. */
const DEFAULTS: Rule = {
  ...each([...UNUSED, ...MODEL_CHOICES], any),
  ...each(['tui', 'notice', 'history', 'file_opener', 'hide_agent_reasoning', 'forced_chatgpt_workspace_id'], any),
  // The Bridge sets these itself.
  ...each(['approval_policy', 'approvals_reviewer', 'sandbox_mode', 'default_permissions', 'web_search'], any),
  ...each(['analytics', 'allow_login_shell', 'forced_login_method'], any),
  ...each(['cli_auth_credentials_store', 'mcp_oauth_credentials_store'], any),
  features: { ...FEATURES, ...each(Object.keys(FEATURES_OFF), any) },
  mcp_servers: {},
  hooks: {},
};

function breaches(value: unknown, rule: Rule, path: string[]): string[] {
  if (typeof rule === 'function') return rule(value) ? [] : [path.join('.')];
  if (!isTable(value)) return [path.join('.')];
  return Object.entries(value).flatMap(([key, inner]) =>
    breaches(inner, rule[Object.hasOwn(rule, key) ? key : '*'] ?? never, [...path, key]),
  );
}

/** Each gives the settings that the Bridge cannot work under, by their dotted names. */
export const refusedRequirements = (requirements: unknown) => breaches(requirements, REQUIREMENTS, []);
export const refusedDefaults = (defaults: unknown) => breaches(defaults, DEFAULTS, []);
