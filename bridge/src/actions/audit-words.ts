import type { Wording } from '../audit/actions.ts';

export const ACTION_WORDS = {
  kind: 'schedule',
  actions: {
    'action.run': 'Work started by an action',
  },
} satisfies Wording;

declare module '../audit/actions.ts' {
  interface Audited {
    actions: keyof typeof ACTION_WORDS.actions;
  }
}
