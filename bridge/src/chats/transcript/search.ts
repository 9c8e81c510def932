import type { Page } from '../../contract/common.ts';
import type { Log } from '../../contract/log.ts';
import type { SearchHit, SearchQuery } from '../../contract/search.ts';
import type { Feed } from '../../events/feed.ts';
import type { Database } from '../../store/database.ts';
import type { Schema } from '../../store/migrate.ts';
import { pageOf } from '../../store/paging.ts';
import { indexedForm, matchExpression, phrasesOf, snippetOf } from './search-words.ts';

/** Turns that end close together share one write. */
const BATCH_MS = 60_000;
const MAX_TITLE_HITS = 10;

export const searchSchema: Schema = {
  feature: 'search',
  migrations: [
    `-- Keeps no second copy of the text. A row's id is its item's position.
     CREATE VIRTUAL TABLE item_words USING fts5 (words, content = '', contentless_delete = 1, tokenize = ascii);
     CREATE TRIGGER forget_item_words AFTER DELETE ON items BEGIN
       DELETE FROM item_words WHERE rowid = old.position;
     END;
     CREATE TABLE unindexed_turns (position INTEGER PRIMARY KEY REFERENCES turns ON DELETE CASCADE) STRICT;
     CREATE TRIGGER await_indexing AFTER INSERT ON turns BEGIN
       INSERT INTO unindexed_turns VALUES (new.position);
     END;
     -- Only names that a person gave. The others repeat a first prompt.
     CREATE VIRTUAL TABLE title_words USING fts5 (words, chat_id UNINDEXED, tokenize = ascii);
     CREATE TRIGGER forget_title_words AFTER DELETE ON chats BEGIN
       DELETE FROM title_words WHERE chat_id = old.id;
     END;`,
    `-- These letters are indexed as plain ones, so what holds one is indexed again.
     INSERT OR IGNORE INTO unindexed_turns SELECT turns.position FROM items JOIN turns ON turns.id = turn_id
       WHERE items.text GLOB '*[øØłŁđĐðÐħĦŧŦŋŊæÆœŒþÞǿǾǽǼǣǢ]*';
     DELETE FROM item_words WHERE rowid IN (SELECT items.position FROM unindexed_turns JOIN turns USING (position)
       JOIN items ON turn_id = turns.id);
     UPDATE title_words SET words = replace(replace(replace(replace(replace(replace(replace(replace(replace(replace(words,
       'ø', 'o'), 'ł', 'l'), 'đ', 'd'), 'ð', 'd'), 'ħ', 'h'), 'ŧ', 't'), 'ŋ', 'n'), 'æ', 'ae'), 'œ', 'oe'), 'þ', 'th');`,
  ],
};

type HitRow = Omit<SearchHit, 'snippet' | 'match' | 'archived'> & { text: string; archived: number; position: number };

const CHAT_COLUMNS = 'chats.id AS chat_id, title AS chat_title, archived';
const ITEM_HITS = `SELECT ${CHAT_COLUMNS}, items.id AS item_id, text, position, items.created_at
  FROM (SELECT rowid FROM item_words(:match) WHERE rowid < CAST(:before AS INTEGER) ORDER BY rowid DESC LIMIT :limit) AS hit
  CROSS JOIN items ON position = hit.rowid CROSS JOIN chats ON chats.id = items.chat_id ORDER BY position DESC`;
const TITLE_HITS = `SELECT ${CHAT_COLUMNS}, NULL AS item_id, title AS text, updated_at AS created_at
  FROM title_words(:match) CROSS JOIN chats ON chats.id = chat_id ORDER BY title_words.rowid DESC LIMIT ${MAX_TITLE_HITS}`;

/** Full-text search over every turn that has ended. */
export class Search {
  readonly #db: Database;
  #batch: NodeJS.Timeout | undefined;

  constructor(db: Database, feed: Feed, log: Log) {
    this.#db = db;
    feed.on('turn.updated', ({ turn }) => {
      if (!turn.ended_at) return;
      this.#batch ??= setTimeout(() => {
        try {
          this.#catchUp();
        } catch (err) {
          log.error({ err }, 'The search index could not be written');
        }
      }, BATCH_MS).unref();
    });
  }

  /** Newest first, after the chats whose names match. */
  find({ q, ...query }: SearchQuery): Page<SearchHit> {
    const phrases = phrasesOf(q);
    const [first] = phrases;
    if (!first) return { items: [], next_cursor: null };
    this.#catchUp();
    const match = matchExpression(phrases);
    const page = pageOf(
      query,
      (range) => this.#db.all<HitRow>(ITEM_HITS, { match, ...range }),
      (row) => row.position,
    );
    const titles = query.cursor ? [] : this.#db.all<HitRow>(TITLE_HITS, { match });
    const items = [...titles, ...page.items].map(({ text, position, archived, ...hit }) => ({
      ...hit,
      archived: !!archived,
      ...snippetOf(text, first),
    }));
    return { ...page, items };
  }

  noteTitle(chat_id: string, title: string): void {
    this.#db.transaction(() => {
      this.#db.run('DELETE FROM title_words WHERE chat_id = :chat_id', { chat_id });
      this.#db.run('INSERT INTO title_words VALUES (:words, :chat_id)', { words: indexedForm(title), chat_id });
    });
  }

  close(): void {
    clearTimeout(this.#batch);
    this.#batch = undefined;
  }

  #catchUp(): void {
    this.close();
    const db = this.#db;
    const ended = db.all<{ id: string; position: number }>(
      'SELECT id, position FROM unindexed_turns CROSS JOIN turns USING (position) WHERE ended_at IS NOT NULL',
    );
    const itemsSql = "SELECT position, text FROM items WHERE turn_id = :id AND kind != 'notice' ORDER BY position";
    const addSql = 'INSERT INTO item_words (rowid, words) VALUES (CAST(:position AS INTEGER), :words)';
    db.transaction(() => {
      for (const turn of ended) {
        for (const { position, text } of db.all<{ position: number; text: string }>(itemsSql, turn)) {
          db.run(addSql, { position, words: indexedForm(text) });
        }
        db.run('DELETE FROM unindexed_turns WHERE position = :position', turn);
      }
    });
  }
}
