// Types only: a value imported from the contract would pull zod into the bundle.
export type * from '../../../bridge/src/contract/account.ts';
export type * from '../../../bridge/src/contract/approvals.ts';
export type * from '../../../bridge/src/contract/changes.ts';
export type * from '../../../bridge/src/contract/chats.ts';
export type * from '../../../bridge/src/contract/common.ts';
export type * from '../../../bridge/src/contract/compose.ts';
export type * from '../../../bridge/src/contract/events.ts';
export type * from '../../../bridge/src/contract/files.ts';
export type * from '../../../bridge/src/contract/items.ts';
export type * from '../../../bridge/src/contract/notes.ts';
export type * from '../../../bridge/src/contract/policy.ts';
export type * from '../../../bridge/src/contract/previews.ts';
export type * from '../../../bridge/src/contract/restore.ts';
export type * from '../../../bridge/src/contract/search.ts';
export type * from '../../../bridge/src/contract/security.ts';
export type * from '../../../bridge/src/contract/system.ts';
