import type { ToolGroup, ToolInfo, ToolPolicy } from './contract.ts';

export type Profile = NonNullable<ToolPolicy['profile']>;
/** A tool, or a whole group under its own name. */
export type Switch = Pick<ToolInfo, 'name' | 'group'>;

const PROFILE_GROUPS: Record<Profile, ToolGroup[] | 'all'> = {
  minimal: ['memory'],
  coding: ['files', 'shell', 'memory'],
  full: 'all',
};

/** What the switch shows. The Bridge alone decides what runs. */
export function isOn({ profile = 'full', allow, deny }: ToolPolicy, { name, group }: Switch): boolean {
  const listed = (names: string[]) => names.includes(name) || names.includes(group);
  const groups = PROFILE_GROUPS[profile];
  return !listed(deny) && (listed(allow) || groups === 'all' || groups.includes(group));
}

/** The policy with one switch turned. A group takes its tools along. */
export function turned(policy: ToolPolicy, target: Switch, on: boolean, tools: Switch[]): ToolPolicy {
  const members = tools.filter(({ group }) => group === target.name).map(({ name }) => name);
  const others = (names: string[]) => names.filter((name) => name !== target.name && !members.includes(name));
  const next = { ...policy, allow: others(policy.allow), deny: others(policy.deny) };
  if (isOn(next, target) !== on) next[on ? 'allow' : 'deny'].push(target.name);
  return next;
}
