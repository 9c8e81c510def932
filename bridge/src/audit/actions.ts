import type { AuditKind } from '../contract/security.ts';

/** The core's actions, with their titles, by the kind under which the filter finds them. */
const KINDS = {
  tool: { 'tool.call': 'Tool use', 'tool.result': 'Tool result' },
  approval: { approval: 'Approval' },
  grant: {
    'grant.add': 'Permission given',
    'grant.revoke': 'Permission revoked',
    'project.open': 'Project opened to automations',
    'project.close': 'Project closed to automations',
    'access.home': 'Home access changed',
    'access.log_add': "An App's log shared",
    'access.log_remove': "An App's log no longer shared",
    'access.assist_add': 'Assist agent or AI Task added',
    'access.assist_remove': 'Assist agent or AI Task removed',
    'access.assist_change': "Assist agent's access changed",
    'restore.review': 'Restore reviewed',
  },
  account: {
    'account.sign_in': 'Signed in',
    'account.sign_out': 'Signed out',
    'account.lapse': 'Sign-in expired',
    'account.switch': 'Account switched',
  },
  guard: {
    'content.flag': 'Suspicious content',
    'flag.clear': 'Warning cleared',
    'message.check': 'Message checked',
    'message.override': 'Message sent anyway',
  },
  chat: {
    'chat.fork': 'Chat copied',
    'chat.move': 'Chat moved',
    'chat.delete': 'Chat deleted',
    'project.delete': 'Project deleted',
    'turn.steer': 'Work steered',
    'turn.stop': 'Work stopped',
  },
  file: {
    'file.rename': 'File renamed',
    'file.delete': 'File deleted',
    'turn.redo': 'File changes redone',
    'turn.undo': 'File changes undone',
  },
  settings: { 'settings.change': 'Settings changed', 'policy.change': 'Tools or mode changed' },
  upkeep: {
    'workers.recover': 'Workers recovered',
    'audit.rotate': 'Old entries dropped',
    'audit.acknowledge': 'Damage to the log acknowledged',
  },
} satisfies Partial<Record<AuditKind, Record<string, string>>>;

/** A feature's actions with their titles, and those of its tools whose names do not say what they do. */
export interface Wording {
  kind: AuditKind;
  actions: Record<string, string>;
  tools?: Record<string, string>;
}

/** Each feature declares its own actions here, beside their titles, so one without a title is a type error. */
export interface Audited {
  core: { [Kind in keyof typeof KINDS]: keyof (typeof KINDS)[Kind] }[keyof typeof KINDS];
}

export type AuditAction = Audited[keyof Audited];

const CODEX_TOOLS = { exec_command: 'Command', apply_patch: 'File edit' };

export type Titles = ReturnType<typeof titlesOf>;

/** Keyed by any text, since a restored or exported log may come from another version. */
export function titlesOf(features: Wording[]) {
  const all = [...Object.entries(KINDS).map(([kind, actions]) => ({ kind, actions })), ...features];
  return {
    actions: new Map(
      all.flatMap(({ kind, actions }) => Object.entries(actions).map(([action, title]) => [action, { kind, title }])),
    ),
    tools: new Map([CODEX_TOOLS, ...features.map(({ tools = {} }) => tools)].flatMap((each) => Object.entries(each))),
  };
}
