import { join } from 'node:path';
import { stringify } from 'smol-toml';
import type { AppStart } from '../sandbox/start-record.ts';
import type { RenewalRelay } from './renewal-relay.ts';

/** A hook may wait for a person for this long. */
const HOOK_TIMEOUT_SECONDS = 86_400;

export const MODEL_CACHE = 'models_cache.json';
export const SYSTEM_PATH = '/usr/local/bin:/usr/bin:/bin';
/** The Supervisor gives the home's time zone only as a variable. */
export const TIME_ZONE: Record<string, string> = process.env.TZ ? { TZ: process.env.TZ } : {};

export interface CodexSetting {
  /** The folder that holds Codex's `bin`. */
  packageFolder: string;
  /** The Bridge's loopback endpoint. */
  gateOrigin: string;
  /** Stands in for OpenAI in the demo and in tests. */
  scriptedService: string | undefined;
  /** Where Codex renews its sign-in. A Codex that has none to keep needs no relay. */
  renewalRelay?: RenewalRelay;
  /** Set in the App, whose image supplies what confines Codex. */
  appStart?: AppStart | undefined;
  /** A private folder in the system's temporary one, which in the App is memory. */
  fleeting?: string | undefined;
}

/** OpenAI's endpoints for a sign-in's tokens, as the pinned Codex has them. */
export function tokenEndpoints(scriptedService: string | undefined) {
  const issuer = scriptedService ?? 'https://auth.openai.com';
  return { renew: `${issuer}/oauth/token`, revoke: `${issuer}/oauth/revoke` };
}

export const FEATURES_OFF = {
  apps: false,
  // Codex would start a plugin's commands outside the sandbox. The Bridge installs plugins as skills instead.
  plugins: false,
  skill_mcp_dependency_install: false,
  // Goals start turns that nobody asked for.
  goals: false,
  shell_snapshot: false,
  // With a terminal, later input to a command would skip the hook.
  unified_exec_tty: false,
  unbounded_connection_retries: false,
};

const placeholder = (name: string) => `\${${name}}`;

function gateHook(payload: Record<string, string>) {
  const fields = { event: 'hook_event_name', turn: 'turn_id', id: 'tool_use_id', tool: 'tool_name', ...payload };
  const input = Object.fromEntries(Object.entries(fields).map(([field, name]) => [field, placeholder(name)]));
  // Hooks fail open unless onFailure says otherwise.
  const hook = { type: 'mcp_tool', server: 'gate', tool: 'check', timeout: HOOK_TIMEOUT_SECONDS, onFailure: 'block' };
  return [{ hooks: [{ ...hook, input }] }];
}

/** /etc/codex/requirements.toml: what no thread, workspace or other configuration can loosen. Commands can read it. */
export function requirementsToml({
  packageFolder,
  gateOrigin,
}: Pick<CodexSetting, 'packageFolder' | 'gateOrigin'>): string {
  const system = { ':root': 'deny', ':minimal': 'read', [packageFolder]: 'read' };
  return stringify({
    allowed_approval_policies: ['never'],
    allow_managed_hooks_only: true,
    default_permissions: 'work',
    allowed_permission_profiles: { work: true, observe: true },
    features: { hooks: true },
    permissions: {
      work: { filesystem: { ...system, ':workspace_roots': { '.': 'write', '.git': 'write' } } },
      observe: { filesystem: { ...system, ':workspace_roots': { '.': 'read' } } },
    },
    mcp_servers: {
      gate: { identity: { url: `${gateOrigin}/gate` } },
      tools: { identity: { url: `${gateOrigin}/tools` } },
    },
    hooks: {
      PreToolUse: gateHook({ input: 'tool_input' }),
      PostToolUse: gateHook({ output: 'tool_response' }),
    },
  });
}

/** $CODEX_HOME/config.toml, written afresh before every start. */
export function configToml({ packageFolder, gateOrigin, scriptedService }: CodexSetting, shimFolder: string): string {
  return stringify({
    forced_login_method: 'chatgpt',
    cli_auth_credentials_store: 'file',
    mcp_oauth_credentials_store: 'file',
    default_permissions: 'work',
    allow_login_shell: false,
    check_for_update_on_startup: false,
    thread_unload_delay_secs: 0,
    // The Bridge checks and sends AGENTS.md. The shim would refuse Codex's own read, and that would fail the thread.
    project_doc_max_bytes: 0,
    // It runs at the provider, where no hook sees it. A thread whose policy allows it turns it on.
    web_search: 'disabled',
    ...(scriptedService && {
      chatgpt_base_url: `${scriptedService}/backend-api`,
      openai_base_url: `${scriptedService}/v1`,
    }),
    analytics: { enabled: false },
    feedback: { enabled: false },
    agents: { enabled: false },
    features: {
      ...FEATURES_OFF,
      // Otherwise the model polls, and spends quota, while a hook waits.
      code_mode: { default_exec_yield_time_ms: HOOK_TIMEOUT_SECONDS * 1000 },
    },
    shell_environment_policy: {
      inherit: 'none',
      // Codex looks for bubblewrap on the command's own PATH.
      set: { PATH: `${shimFolder}:${SYSTEM_PATH}:${join(packageFolder, 'codex-path')}`, LANG: 'C.UTF-8', ...TIME_ZONE },
    },
    mcp_servers: {
      gate: {
        url: `${gateOrigin}/gate`,
        required: true,
        tool_timeout_sec: HOOK_TIMEOUT_SECONDS,
        omit_tools_from: ['direct', 'deferred', 'code_mode'],
      },
      tools: {
        url: `${gateOrigin}/tools`,
        required: true,
        tool_timeout_sec: HOOK_TIMEOUT_SECONDS,
        // The Bridge asks the person itself.
        default_tools_approval_mode: 'approve',
        omit_tools_from: ['deferred'],
      },
    },
  });
}
