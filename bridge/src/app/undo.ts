import { join } from 'node:path';
import type { Audit } from '../audit/audit.ts';
import type { Chats } from '../chats/chats.ts';
import { Checkpoints } from '../chats/checkpoints.ts';
import type { Transcript } from '../chats/transcript.ts';
import type { Turns } from '../chats/turns.ts';
import { Undo } from '../chats/undo.ts';
import { UndoNews } from '../chats/undo-news.ts';
import type { Log } from '../contract/log.ts';
import { privateFolder } from '../files/private.ts';
import type { Gate } from '../gate/gate.ts';
import type { Paths } from '../settings/paths.ts';
import type { BackupGuard } from '../store/backup-guard.ts';
import type { Database } from '../store/database.ts';
import { Blobs } from '../workspaces/checkpoints/blobs.ts';
import { Journal, LIMITS } from '../workspaces/checkpoints/journal.ts';
import type { Workspaces } from '../workspaces/workspaces.ts';

interface Parts {
  db: Database;
  log: Log;
  paths: Paths;
  audit: Audit;
  backups: BackupGuard;
  gate: Gate;
  workspaces: Workspaces;
  chats: Chats;
  turns: Turns;
  transcript: Transcript;
}

export function wireUndo(parts: Parts) {
  const { db, paths, gate, workspaces, chats } = parts;
  const blobs = new Blobs(db, privateFolder(join(paths.data, 'checkpoints')));
  const journal = new Journal({ db, blobs, rootOf: (folder) => workspaces.open(folder), limits: LIMITS });
  const checkpoints = new Checkpoints({ ...parts, journal, blobs });
  gate.beforeWrite = (turn) => checkpoints.beforeWrite(turn);
  chats.onDelete(({ folder, own_folder }) =>
    checkpoints.inOrder(() => {
      journal.forget(folder);
      if (own_folder) journal.forget(own_folder);
      return blobs.sweep();
    }),
  );
  return { checkpoints, undo: new Undo({ ...parts, journal, blobs, checkpoints, news: new UndoNews(db) }) };
}
