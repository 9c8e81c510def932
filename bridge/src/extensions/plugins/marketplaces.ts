import { randomUUID } from 'node:crypto';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Actor } from '../../contract/actor.ts';
import type { Page } from '../../contract/common.ts';
import type { CataloguePlugin, CatalogueQuery, Marketplace } from '../../contract/extensions.ts';
import { notFound, Refusal } from '../../contract/refusal.ts';
import { privateFolder } from '../../files/private.ts';
import type { HouseAddresses } from '../../link/house-addresses.ts';
import type { Paths } from '../../settings/paths.ts';
import type { BackupGuard } from '../../store/backup-guard.ts';
import { folded } from '../../text/fold.ts';
import type { Quota } from '../../workspaces/quota.ts';
import { type EditingParts, oneAtATime } from '../editing.ts';
import { type PluginSource, readCatalogue } from './catalogue.ts';
import { MAX_DOWNLOAD_BYTES, Repository } from './repository.ts';
import { stagePlugin } from './stage.ts';

const MAX_MARKETPLACES = 20;

export interface MarketplaceParts extends EditingParts {
  paths: Paths;
  backups: BackupGuard;
  quota: Quota;
  houseAddresses: HouseAddresses;
}

/** `copy` names the folder that holds the commit `head`. */
type Row = Marketplace & { copy: string; head: string };

const withoutSuffix = (url: string) => url.replace(/\.git$/, '');

/** Keeps one commit of each marketplace, and its catalogue in SQLite. */
export class Marketplaces {
  readonly #parts: MarketplaceParts;
  readonly #inTurn = oneAtATime();

  constructor(parts: MarketplaceParts) {
    this.#parts = parts;
  }

  list(): Row[] {
    return this.#parts.db.all('SELECT * FROM marketplaces ORDER BY name, id');
  }

  add(address: string, actor: Actor): Promise<Marketplace> {
    return this.#withCopies(async () => {
      const { url } = await this.#remote(address);
      const present = this.list();
      if (present.some((each) => withoutSuffix(each.url) === withoutSuffix(url))) {
        throw new Refusal(409, 'already_exists', 'You have added this marketplace already.');
      }
      if (present.length >= MAX_MARKETPLACES) {
        throw new Refusal(
          409,
          'too_many_marketplaces',
          `${MAX_MARKETPLACES} marketplaces is the limit. Remove one first.`,
        );
      }
      this.#parts.audit.record({ actor, action: 'marketplace.add', subject: url });
      return this.#refresh(randomUUID(), url);
    });
  }

  /** Installed plugins stay as they were reviewed. */
  upgrade(id: string, actor: Actor): Promise<Marketplace> {
    return this.#withCopies(() => {
      const { url } = this.#row(id);
      this.#parts.audit.record({ actor, action: 'marketplace.upgrade', subject: url });
      return this.#refresh(id, url);
    });
  }

  remove(id: string, actor: Actor): Promise<Marketplace> {
    const { db, audit, feed } = this.#parts;
    return this.#withCopies(async () => {
      const row = this.#row(id);
      db.run('DELETE FROM marketplaces WHERE id = :id', { id });
      audit.note({ actor, action: 'marketplace.remove', subject: row.url });
      feed.publish({ type: 'extensions.changed' });
      return row;
    });
  }

  /** Plugins that have every word, those with the text in their name first. */
  search({ q, cursor, limit }: CatalogueQuery): Page<CataloguePlugin> {
    const words = folded(q).match(/\S+/g) ?? [];
    const rows = this.#parts.db.all<CataloguePlugin>(
      `SELECT marketplace_id, m.name AS marketplace, p.name, description, category
       FROM marketplace_plugins p JOIN marketplaces m ON m.id = marketplace_id
       WHERE NOT EXISTS (SELECT 1 FROM json_each(:words) WHERE instr(p.words, value) = 0)
       ORDER BY instr(lower(p.name), :whole) = 0, p.name COLLATE NOCASE, marketplace_id LIMIT :limit OFFSET :cursor`,
      { words: JSON.stringify(words), whole: words.join('-'), limit: limit + 1, cursor },
    );
    return { items: rows.slice(0, limit), next_cursor: rows.length > limit ? String(cursor + limit) : null };
  }

  /** `source` differs once the catalogue offers other files. */
  stage(id: string, name: string) {
    return this.#withCopies(async () => {
      const { copy, head } = this.#row(id);
      const sql = 'SELECT description, source FROM marketplace_plugins WHERE marketplace_id = :id AND name = :name';
      const listed = this.#parts.db.get<{ description: string; source: string }>(sql, { id, name });
      if (!listed) throw notFound('plugin');
      const { path, url, ref }: PluginSource = JSON.parse(listed.source);
      const repository = url
        ? await this.#download(url, randomUUID(), ref)
        : new Repository(join(this.#folder, copy), head);
      return { ...(await stagePlugin(repository, path, { ...listed, name })), source: listed.source };
    });
  }

  get #folder(): string {
    return privateFolder(join(this.#parts.paths.data, 'marketplaces'));
  }

  #row(id: string): Row {
    const row = this.#parts.db.get<Row>('SELECT * FROM marketplaces WHERE id = :id', { id });
    if (!row) throw notFound('marketplace');
    return row;
  }

  async #remote(address: string) {
    return (await import('./download.ts')).openRemote(this.#parts.houseAddresses.current, address);
  }

  async #download(url: string, copy: string, ref?: string): Promise<Repository> {
    this.#parts.quota.checkDisk(this.#folder, MAX_DOWNLOAD_BYTES);
    return (await this.#remote(url)).download(join(this.#folder, copy), ref);
  }

  async #refresh(id: string, url: string): Promise<Marketplace> {
    const { db, feed } = this.#parts;
    const copy = randomUUID();
    const repository = await this.#download(url, copy);
    const { name, plugins, skipped } = await readCatalogue(repository);
    const about = { name: name || new URL(url).hostname, count: plugins.length, skipped, head: repository.head };
    db.transaction(() => {
      db.run(
        `INSERT INTO marketplaces VALUES (:id, :name, :url, :count, :skipped, :now, :copy, :head) ON CONFLICT (id) DO
         UPDATE SET name = :name, plugin_count = :count, skipped_count = :skipped, updated_at = :now, copy = :copy, head = :head`,
        { ...about, id, url, copy, now: new Date().toISOString() },
      );
      db.run('DELETE FROM marketplace_plugins WHERE marketplace_id = :id', { id });
      for (const { source, ...plugin } of plugins) {
        const words = folded(`${plugin.name} ${plugin.description} ${plugin.category}`);
        const sql = 'INSERT INTO marketplace_plugins VALUES (:id, :name, :description, :category, :words, :source)';
        db.run(sql, { ...plugin, id, words, source: JSON.stringify(source) });
      }
    });
    feed.publish({ type: 'extensions.changed' });
    return this.#row(id);
  }

  /** Afterwards, drops each copy that no marketplace names: replaced, passing, failed or left by a crash. */
  #withCopies<T>(work: () => Promise<T>): Promise<T> {
    return this.#inTurn(async () => {
      try {
        return await work();
      } finally {
        const kept = this.list().map(({ copy }) => copy);
        // A folder that vanishes fails a backup. The next download clears it.
        for (const copy of this.#parts.backups.isCopying ? [] : await readdir(this.#folder)) {
          if (!kept.includes(copy)) await rm(join(this.#folder, copy), { recursive: true, force: true });
        }
      }
    });
  }
}
