// Puts long histories straight into a running Home Assistant's database, since it would take days to live them.
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';

interface Rows {
  count: number;
  /** In milliseconds, as is `every`. */
  start: number;
  every: number;
  /** SQL for the state of row number `n`. */
  state: string;
}

export function recordRows(config: string, entityId: string, { count, start, every, state }: Rows): void {
  using database = new DatabaseSync(join(config, 'home-assistant_v2.db'), { timeout: 60_000 });
  database.exec('BEGIN IMMEDIATE');
  database.prepare('INSERT OR IGNORE INTO states_meta (entity_id) VALUES (?)').run(entityId);
  database
    .prepare(
      `WITH RECURSIVE numbers(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < :count),
         base(id) AS MATERIALIZED (SELECT coalesce(max(state_id), 0) + 1 FROM states)
       INSERT INTO states (state_id, old_state_id, metadata_id, state, last_updated_ts, context_id_bin, origin_idx)
       SELECT id + n, iif(n, id + n - 1, NULL), (SELECT metadata_id FROM states_meta WHERE entity_id = :entityId),
         ${state}, (:start + n * :every) / 1000.0, CAST(printf('%016d', id + n) AS BLOB), 0
       FROM numbers, base`,
    )
    .run({ count, start, every, entityId });
  database.exec('COMMIT');
}
