import { ToolGroup, type ToolPolicy } from '../contract/policy.ts';

const PROFILES: Record<NonNullable<ToolPolicy['profile']>, readonly ToolGroup[]> = {
  minimal: ['memory'],
  coding: ['files', 'shell', 'memory'],
  full: ToolGroup.options,
};

export interface Named {
  name: string;
  group: ToolGroup;
  aliases?: string[];
}

export const namesOf = ({ name, group, aliases = [] }: Named) => [name, group, ...aliases];

/** Every policy must permit the tool, so a narrower one can never widen another. */
export function permits(policies: ToolPolicy[], tool: Named): boolean {
  const listed = (list: string[]) => namesOf(tool).some((name) => list.includes(name));
  return policies.every(
    ({ profile = 'full', allow, deny }) => !listed(deny) && (listed(allow) || PROFILES[profile].includes(tool.group)),
  );
}
