import type { ToolInfo } from '../contract/policy.ts';

const PLAIN_NAMES = new Map([
  ['exec_command', 'commands'],
  ['apply_patch', 'file edits'],
  ['view_image', 'image viewing'],
  ['web_search', 'web search'],
  ['image_generation', 'image generation'],
]);

/** What a notice calls a tool. */
export const plainNameOf = (tool: string) => PLAIN_NAMES.get(tool) ?? `the “${tool.replace(/_+/g, ' ')}” tool`;

/** Codex's own tools, by the name that its hooks give them. */
export const BUILT_INS = new Map<string, ToolInfo>([
  ['Bash', { name: 'exec_command', group: 'shell', description: 'Run commands in the sandbox' }],
  ['apply_patch', { name: 'apply_patch', group: 'files', description: 'Edit files in the workspace' }],
  ['view_image', { name: 'view_image', group: 'files', description: 'Look at an image in the workspace' }],
  ['webrun', { name: 'web_search', group: 'web', description: 'Search the web at OpenAI' }],
  ['image_genimagegen', { name: 'image_generation', group: 'image', description: 'Generate images at OpenAI' }],
]);
