// Which checkpoints make room. Unattended work never costs a person's turn its Undo.
import type { Database } from '../../store/database.ts';

/** Each workspace has its own allowance for people's turns, and all unattended turns share one. */
const SURPLUS = `SELECT turn_id FROM (
    SELECT turn_id, row_number() OVER (PARTITION BY iif(unattended, NULL, folder) ORDER BY position DESC) AS age
    FROM checkpoints WHERE NOT open
  ) WHERE age > :kept`;

const PEOPLES_COPIES = `WITH changes AS (
    SELECT * FROM checkpoints JOIN checkpoint_changes USING (turn_id) WHERE NOT open AND NOT unattended
  ), copies AS (
    SELECT folder, hash, size FROM checkpoint_blobs
    JOIN (SELECT folder, old_hash AS hash FROM changes UNION SELECT folder, new_hash FROM changes) USING (hash)
  )`;

type Turn = { turn_id: string };

export const surplusTurns = (db: Database, kept: number) => db.all<Turn>(SURPLUS, { kept });

/** The oldest unattended turn. Then, if people's own copies exceed `bytes`, the oldest of the workspace with the most. */
export function nextToMakeRoom(db: Database, bytes: number): Turn | undefined {
  return (
    db.get<Turn>('SELECT turn_id FROM checkpoints WHERE NOT open AND unattended ORDER BY position') ??
    db.get<Turn>(
      `${PEOPLES_COPIES} SELECT turn_id FROM checkpoints WHERE NOT open
         AND (SELECT total(size) FROM (SELECT DISTINCT hash, size FROM copies)) > :bytes
         AND folder = (SELECT folder FROM copies GROUP BY folder ORDER BY total(size) DESC)
       ORDER BY position`,
      { bytes },
    )
  );
}
