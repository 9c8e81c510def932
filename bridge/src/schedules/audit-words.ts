import type { Wording } from '../audit/actions.ts';

export const SCHEDULE_WORDS = {
  kind: 'schedule',
  actions: {
    'schedule.create': 'Schedule added',
    'schedule.edit': 'Schedule edited',
    'schedule.delete': 'Schedule deleted',
    'schedule.pause': 'Schedule paused',
    'schedule.resume': 'Schedule resumed',
    'schedule.run': 'Schedule run by hand',
  },
  tools: {
    schedule_propose: 'Proposal for a schedule',
  },
} satisfies Wording;

declare module '../audit/actions.ts' {
  interface Audited {
    schedules: keyof typeof SCHEDULE_WORDS.actions;
  }
}
