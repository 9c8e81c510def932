import type { Wording } from '../audit/actions.ts';

export const HOST_WORDS = {
  kind: 'host',
  actions: {
    'host.pair': 'Host Access App paired',
    'host.unpair': 'Host Access App unpaired',
    'host.acknowledge': 'Host access allowed',
    'host.revoke': 'Host access revoked',
    'host.lapse': 'Host access lapsed',
    'host.select': 'Host access turned on',
    'host.deselect': 'Host access turned off',
    'host.command': 'Command on the host',
  },
} satisfies Wording;

declare module '../audit/actions.ts' {
  interface Audited {
    host: keyof typeof HOST_WORDS.actions;
  }
}
