import type { Wording } from '../audit/actions.ts';

export const HOME_WORDS = {
  kind: 'home',
  actions: {
    'home.change': 'Home change',
    'home.call': 'Action after a home change',
    'home.undo': 'Home change undone',
    'home.redo': 'Home change redone',
  },
  tools: {
    home_call: 'Action in the home',
    home_config: 'Home configuration',
    home_propose: 'Proposal for the home',
  },
} satisfies Wording;

declare module '../audit/actions.ts' {
  interface Audited {
    home: keyof typeof HOME_WORDS.actions;
  }
}
