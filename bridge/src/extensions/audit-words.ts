import type { Wording } from '../audit/actions.ts';

export const EXTENSION_WORDS = {
  kind: 'extension',
  actions: {
    'skill.save': 'Skill saved',
    'skill.delete': 'Skill deleted',
    'skill.enable': 'Skill switched on',
    'skill.disable': 'Skill switched off',
    'instructions.save': 'Instructions saved',
    'marketplace.add': 'Marketplace added',
    'marketplace.upgrade': 'Marketplace upgraded',
    'marketplace.remove': 'Marketplace removed',
    'plugin.install': 'Plugin installed',
    'plugin.remove': 'Plugin removed',
    'plugin.strip': 'Unsafe parts of a plugin removed',
  },
} satisfies Wording;

declare module '../audit/actions.ts' {
  interface Audited {
    extensions: keyof typeof EXTENSION_WORDS.actions;
  }
}
