// Works out what each ability's row says, from the switch that permits it and the tool policy that may narrow it.
import type {
  Capabilities,
  HomeStatus,
  Installation,
  ToolGroup,
  ToolInfo,
  ToolPolicy,
  WorkersStatus,
} from '../../data/contract.ts';
import { isOn, type Switch } from '../../data/policy.ts';
import { paths } from '../../data/routes.ts';
import { t } from '../../strings/index.ts';

export interface Facts {
  installation: Installation;
  /** Whether Home Assistant can run Apps. */
  hasApps: boolean;
  capabilities: Capabilities;
  home: Pick<HomeStatus, 'connected' | 'access'>;
  /** The kinds of worker that are switched on. */
  workers: WorkersStatus['kinds'][number]['name'][];
  policy: ToolPolicy;
  tools: ToolInfo[];
}

export interface Ability {
  name: 'home' | 'web_search' | 'mcp' | 'local_mcp' | 'stdio_mcp' | 'browser' | 'host';
  state: 'on' | 'partly' | 'off' | 'unavailable';
  /** What holds now, and how to get more. */
  advice: string[];
  links: { href: string; label: string }[];
}

const ability = (
  name: Ability['name'],
  state: Ability['state'],
  advice: (string | null)[],
  ...links: Ability['links']
) => ({ name, state, advice: advice.filter((line) => line !== null), links }) satisfies Ability;

/** Says so also when the ability is off for another reason, since both have to be put right. */
function narrowed(given: Ability, groups: ToolGroup[], { policy, tools }: Facts): Ability {
  const switches = groups.flatMap((group): Switch[] => {
    const members = tools.filter((tool) => tool.group === group);
    return members.length > 0 ? members : [{ name: group, group }];
  });
  const permitted = switches.filter((each) => isOn(policy, each)).length;
  if (permitted === switches.length || given.state === 'unavailable') return given;
  const state = permitted > 0 ? 'partly' : 'off';
  const wasOn = given.state === 'on';
  return {
    ...given,
    state: wasOn ? state : given.state,
    advice: [...(wasOn ? [] : given.advice), t(`abilities.policy.${state}`)],
    links: [...given.links, { href: paths.security('tools'), label: t('abilities.policy.link') }],
  };
}

function home(facts: Facts): Ability {
  const { connected, access } = facts.home;
  const link = { href: paths.integration, label: t('abilities.home.link') };
  if (!connected) return ability('home', 'unavailable', [t('abilities.home.unlinked')], link);
  const given = ability('home', access === 'off' ? 'off' : 'on', [t(`abilities.home.${access}`)], link);
  return narrowed(given, access === 'change' ? ['home_read', 'home_control', 'home_change'] : ['home_read'], facts);
}

function webSearch(facts: Facts): Ability {
  const { available, reason } = facts.capabilities.web_search;
  return narrowed(ability('web_search', available ? 'on' : 'unavailable', [reason]), ['web'], facts);
}

/** The two further kinds of server are listed once MCP itself is on. */
function mcp(facts: Facts): Ability[] {
  const { mcp, local_mcp, stdio_mcp } = facts.capabilities;
  if (!mcp.available) return [narrowed(ability('mcp', 'off', [mcp.reason]), ['mcp'], facts)];
  const link = { href: paths.extensions(), label: t('abilities.mcp.link') };
  const servers = narrowed(ability('mcp', 'on', [t('abilities.mcp.on')], link), ['mcp'], facts);
  if (servers.state === 'off') return [servers];
  const noPrograms = facts.workers.includes('stdio') ? 'unavailable' : 'off';
  return [
    servers,
    ability('local_mcp', local_mcp.available ? 'on' : 'off', [local_mcp.reason]),
    ability('stdio_mcp', stdio_mcp.available ? 'on' : noPrograms, [stdio_mcp.reason]),
  ];
}

function browser(facts: Facts): Ability {
  const { available, reason } = facts.capabilities.browser;
  if (available) return narrowed(ability('browser', 'on', []), ['browser'], facts);
  const state = facts.workers.includes('browser') ? 'unavailable' : 'off';
  const needs = t(`abilities.browser.needs.${facts.installation}`);
  return narrowed(ability('browser', state, [reason, needs]), ['browser'], facts);
}

function host(facts: Facts): Ability {
  const { available, reason } = facts.capabilities.host;
  const link = { href: paths.security('host'), label: t('abilities.host.link') };
  if (available) return narrowed(ability('host', 'on', [t('abilities.host.on')], link), ['host'], facts);
  if (!facts.hasApps) return ability('host', 'unavailable', [t('host.needs_os')]);
  const reach = facts.installation === 'app' ? null : t('host.needs_reach');
  return narrowed(ability('host', 'off', [reason, reach], link), ['host'], facts);
}

export const abilitiesOf = (facts: Facts): Ability[] => [
  home(facts),
  webSearch(facts),
  ...mcp(facts),
  browser(facts),
  host(facts),
];
