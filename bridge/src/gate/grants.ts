import { randomUUID } from 'node:crypto';
import type { Audit } from '../audit/audit.ts';
import type { Actor } from '../contract/actor.ts';
import type { Grant, GrantScope, NewGrant } from '../contract/approvals.ts';
import { notFound, Refusal } from '../contract/refusal.ts';
import type { Feed } from '../events/feed.ts';
import type { Database } from '../store/database.ts';
import type { Schema } from '../store/migrate.ts';
import type { Hold } from '../store/restore.ts';
import type { Need } from './tool.ts';
import { grantScopesOf, type TurnContext } from './turn-context.ts';

export const grantsSchema: Schema = {
  feature: 'grants',
  migrations: [
    `CREATE TABLE grants (
       id TEXT PRIMARY KEY,
       scope_kind TEXT NOT NULL,
       scope_id TEXT NOT NULL,
       key TEXT NOT NULL,
       label TEXT NOT NULL,
       suspended INTEGER NOT NULL DEFAULT 0,
       created_by TEXT,
       created_at TEXT NOT NULL,
       UNIQUE (scope_kind, scope_id, key)
     ) STRICT;
     -- Chats in which suspect content turned up. No grant counts there until an administrator clears it.
     CREATE TABLE flagged_chats (chat_id TEXT PRIMARY KEY, created_at TEXT NOT NULL) STRICT;`,
    `UPDATE grants SET label = 'No effect: allow each ' || substr(key, 13) || ' by name instead'
       WHERE key IN ('home_domain:switch', 'home_domain:valve');
     UPDATE grants SET label = 'Control every blind, curtain, shutter, awning, damper and window'
       WHERE key = 'home_domain:cover';`,
  ],
};

interface GrantRow extends Omit<Grant, 'scope' | 'suspended'> {
  scope_kind: GrantScope['kind'];
  scope_id: string;
  suspended: number;
}

/** Makes keys of the form `kind:subject` grantable. */
export interface GrantKind {
  kind: string;
  /** Says in words what such a grant allows, or nothing when there can be none. */
  describe(subject: string): string | undefined;
}

/** Lets grants be given to things of this kind. */
export interface GrantHolder {
  kind: GrantScope['kind'];
  /** Throws when there is none with the id. */
  find(id: string): unknown;
}

interface Grantable {
  kinds(): GrantKind[];
  holders(): GrantHolder[];
}

const columnsOf = ({ kind, id }: GrantScope) => ({ scope_kind: kind, scope_id: id ?? '' });
const chatOf = (scope: GrantScope) => (scope.kind === 'chat' ? scope.id : null);

/** Standing, revocable consent. */
export class Grants {
  readonly #db: Database;
  readonly #feed: Feed;
  readonly #audit: Audit;
  readonly #grantable: Grantable;

  constructor(db: Database, feed: Feed, audit: Audit, grantable: Grantable) {
    this.#db = db;
    this.#feed = feed;
    this.#audit = audit;
    this.#grantable = grantable;
  }

  /** A backup may hold grants that were revoked since. */
  get hold(): Hold {
    const change = (sql: string) => () => {
      this.#db.run(sql);
      this.#feed.publish({ type: 'grants.changed' });
    };
    return {
      kind: 'grants',
      title: 'Standing permissions',
      count: () => this.#db.all('SELECT 1 FROM grants WHERE suspended').length,
      suspend: change('UPDATE grants SET suspended = 1'),
      resume: change('UPDATE grants SET suspended = 0'),
      discard: change('DELETE FROM grants WHERE suspended'),
    };
  }

  /** Gives nothing when there can be no such grant. */
  describe(key: string): string | undefined {
    const [kind = '', ...subject] = key.split(':');
    return this.#grantable
      .kinds()
      .find((each) => each.kind === kind)
      ?.describe(subject.join(':'));
  }

  labelOf(key: string): string {
    const label = this.describe(key);
    if (!label) throw new Refusal(400, 'unknown_grant', `${key} is not something that can be granted.`);
    return label;
  }

  add({ scope, key }: NewGrant, actor: Actor): Grant {
    const label = this.labelOf(key);
    const holder = this.#grantable.holders().find(({ kind }) => kind === scope.kind);
    if (scope.id !== null && !holder?.find(scope.id)) throw notFound(scope.kind);
    this.#audit.record({ actor, chat_id: chatOf(scope), action: 'grant.add', subject: `${key} (${scope.kind})` });
    const id = randomUUID();
    this.#db.run(
      `REPLACE INTO grants (id, scope_kind, scope_id, key, label, created_by, created_at)
       VALUES (:id, :scope_kind, :scope_id, :key, :label, :by, :now)`,
      { id, ...columnsOf(scope), key, label, by: actor.name ?? actor.id, now: new Date().toISOString() },
    );
    this.#feed.publish({ type: 'grants.changed' });
    return this.#get(id);
  }

  revoke(id: string, actor: Actor): Grant {
    const grant = this.#get(id);
    this.#db.run('DELETE FROM grants WHERE id = :id', { id });
    this.#audit.note({ actor, chat_id: chatOf(grant.scope), action: 'grant.revoke', subject: grant.key });
    this.#feed.publish({ type: 'grants.changed' });
    return grant;
  }

  revokeAllOf(chatId: string): void {
    const sql = "DELETE FROM grants WHERE scope_kind = 'chat' AND scope_id = :chatId RETURNING key";
    const ended = this.#db.all<{ key: string }>(sql, { chatId });
    for (const { key } of ended) {
      this.#audit.note({ actor: 'bridge', chat_id: chatId, action: 'grant.revoke', subject: key });
    }
    if (ended.length > 0) this.#feed.publish({ type: 'grants.changed' });
  }

  forgetChat(chatId: string): void {
    this.revokeAllOf(chatId);
    this.#db.run('DELETE FROM flagged_chats WHERE chat_id = :chatId', { chatId });
  }

  list(): Grant[] {
    return this.#db.all<GrantRow>('SELECT * FROM grants ORDER BY created_at DESC').map((row) => this.#present(row));
  }

  /** The needs that no grant of this turn meets. */
  unmet(needs: Need[], turn: TurnContext): Need[] {
    if (this.isFlagged(turn.chatId)) return needs;
    const sql = 'SELECT key FROM grants WHERE scope_kind = :scope_kind AND scope_id = :scope_id AND NOT suspended';
    const rows = grantScopesOf(turn).flatMap((scope) => this.#db.all<{ key: string }>(sql, columnsOf(scope)));
    return needs.filter(({ keys }) => !rows.some(({ key }) => keys.includes(key)));
  }

  isFlagged(chatId: string): boolean {
    return !!this.#db.get('SELECT 1 FROM flagged_chats WHERE chat_id = :chatId', { chatId });
  }

  flag(chatId: string): void {
    const now = new Date().toISOString();
    this.#db.run('INSERT OR IGNORE INTO flagged_chats VALUES (:chatId, :now)', { chatId, now });
    this.#announceFlag(chatId);
  }

  clearFlag(chatId: string, actor: Actor): void {
    this.#audit.record({ actor, chat_id: chatId, action: 'flag.clear', subject: 'chat' });
    this.#db.run('DELETE FROM flagged_chats WHERE chat_id = :chatId', { chatId });
    this.#announceFlag(chatId);
  }

  #announceFlag(chat_id: string): void {
    this.#feed.publish({ type: 'flag.changed', chat_id });
    this.#feed.publish({ type: 'grants.changed' });
  }

  #get(id: string): Grant {
    const row = this.#db.get<GrantRow>('SELECT * FROM grants WHERE id = :id', { id });
    if (!row) throw notFound('grant');
    return this.#present(row);
  }

  #present({ scope_kind: kind, scope_id: id, suspended, ...grant }: GrantRow): Grant {
    return {
      ...grant,
      scope: kind === 'home' ? { kind, id: null } : { kind, id },
      suspended: !!suspended || (kind === 'chat' && this.isFlagged(id)),
    };
  }
}
