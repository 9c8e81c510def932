import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { refusedDefaults, refusedRequirements } from './policy-rules.ts';

test.each([
  'features.hooks = false',
  'features.codex_hooks = false',
  'feature_requirements.hooks = false',
  'features.plugins = true',
  'features.shell_tool = true',
  'features = false',
  'hooks.PreToolUse = []',
  'allow_managed_hooks_only = false',
  'allow_login_shell = true',
  'default_permissions = ":workspace"',
  'allowed_permission_profiles.observe = false',
  'allowed_sandbox_modes = ["danger-full-access"]',
  'allowed_web_search_modes = ["live"]',
  'allowed_web_search_modes = ["disabled", "indexed"]',
  'features.web_search_request = true',
  'permissions.observe = { network = { enabled = true } }',
  'experimental_network = { enabled = true }',
  'application.network = { enabled = true }',
  'application.network = { domains = {} }',
  'rules.prefix_rules = [{ decision = "allow" }]',
  'mcp_servers.tools = {}',
  'model_provider = "other"',
  'otel = {}',
  'constructor = 1',
  'not_yet_invented = true',
])('the requirement %s is refused', (line) => {
  expect(refusedRequirements(parse(line))).toEqual([line.split(' ')[0]]);
});

test.each([
  'features.memories = false',
  'permissions.filesystem.deny_read = ["/srv/private"]',
  'permissions.reviewer.filesystem = {}',
  'allowed_permission_profiles = { reviewer = true, work = true }',
  'hooks = {}',
  'application.network = { enabled = false, domains = {} }',
  'allowed_web_search_modes = ["live", "cached"]',
  'allowed_web_search_modes = ["disabled"]',
  'allowed_web_search_modes = []',
])('the requirement %s is harmless', (line) => {
  expect(refusedRequirements(parse(line))).toEqual([]);
});

test.each([
  'shell_environment_policy = { set = { BASH_ENV = "start" } }',
  'hooks.Stop = []',
  'permissions = {}',
  'projects = {}',
  'openai_base_url = "http://127.0.0.1:9"',
  'features.memories = true',
])('the default %s is refused', (line) => {
  expect(refusedDefaults(parse(line))).toEqual([line.split(' ')[0]]);
});
