import type { AuditKind } from '../contract/security.ts';

/** Every action that can be audited, with its title, by the kind under which the filter finds it. */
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
  home: { 'home.change': 'Home change', 'home.undo': 'Home change undone' },
  schedule: {
    'schedule.create': 'Schedule added',
    'schedule.edit': 'Schedule edited',
    'schedule.delete': 'Schedule deleted',
    'schedule.pause': 'Schedule paused',
    'schedule.resume': 'Schedule resumed',
    'schedule.run': 'Schedule run by hand',
    'action.run': 'Work started by an action',
  },
  mcp: {
    'mcp.add': 'MCP server added',
    'mcp.change': 'MCP server changed',
    'mcp.remove': 'MCP server removed',
    'mcp.tool_changed': 'MCP tool changed by its server',
  },
  host: {
    'host.pair': 'Host Access App paired',
    'host.unpair': 'Host Access App unpaired',
    'host.acknowledge': 'Host access allowed',
    'host.revoke': 'Host access revoked',
    'host.lapse': 'Host access lapsed',
    'host.select': 'Host access turned on',
    'host.deselect': 'Host access turned off',
    'host.command': 'Command on the host',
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
    'turn.undo': 'File changes undone',
    'note.save': 'Note saved',
    'note.delete': 'Note deleted',
  },
  extension: {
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
  settings: { 'settings.change': 'Settings changed', 'policy.change': 'Tools or mode changed' },
  upkeep: {
    'checkup.fix': 'Check fixed',
    'workers.recover': 'Workers recovered',
    'audit.rotate': 'Old entries dropped',
    'audit.acknowledge': 'Damage to the log acknowledged',
  },
} satisfies Record<AuditKind, Record<string, string>>;

export type AuditAction = { [Kind in AuditKind]: keyof (typeof KINDS)[Kind] }[AuditKind];

/** Keyed by any text, since a restored or exported log may come from another version. */
export const ACTIONS = new Map(
  Object.entries(KINDS).flatMap(([kind, titles]) =>
    Object.entries(titles).map(([action, title]) => [action, { kind, title }]),
  ),
);
