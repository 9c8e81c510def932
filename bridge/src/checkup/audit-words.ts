import type { Wording } from '../audit/actions.ts';

export const CHECKUP_WORDS = {
  kind: 'upkeep',
  actions: {
    'checkup.fix': 'Check fixed',
  },
} satisfies Wording;

declare module '../audit/actions.ts' {
  interface Audited {
    checkup: keyof typeof CHECKUP_WORDS.actions;
  }
}
