import type { Schema } from '../store/migrate.ts';

export const extensionsSchema: Schema = {
  feature: 'extensions',
  migrations: [
    `CREATE TABLE skills_off (
       folder TEXT NOT NULL REFERENCES projects (folder) ON DELETE CASCADE,
       location TEXT NOT NULL,
       PRIMARY KEY (folder, location)
     ) STRICT;
     CREATE TABLE instruction_snapshots (
       position INTEGER PRIMARY KEY,
       id TEXT NOT NULL UNIQUE,
       project_id TEXT REFERENCES projects (id) ON DELETE CASCADE,
       replaced_at TEXT NOT NULL,
       text TEXT NOT NULL
     ) STRICT;
     CREATE TABLE marketplaces (
       id TEXT PRIMARY KEY,
       name TEXT NOT NULL,
       url TEXT NOT NULL UNIQUE,
       plugin_count INTEGER NOT NULL,
       skipped_count INTEGER NOT NULL,
       updated_at TEXT NOT NULL,
       copy TEXT NOT NULL,
       head TEXT NOT NULL
     ) STRICT;
     CREATE TABLE marketplace_plugins (
       marketplace_id TEXT NOT NULL REFERENCES marketplaces (id) ON DELETE CASCADE,
       name TEXT NOT NULL,
       description TEXT NOT NULL,
       category TEXT NOT NULL,
       words TEXT NOT NULL,
       source TEXT NOT NULL,
       PRIMARY KEY (name, marketplace_id)
     ) STRICT;
     CREATE TABLE installed_plugins (
       project_id TEXT NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
       name TEXT NOT NULL,
       marketplace_id TEXT REFERENCES marketplaces (id) ON DELETE SET NULL,
       source TEXT NOT NULL,
       description TEXT NOT NULL,
       version TEXT NOT NULL,
       warnings TEXT NOT NULL,
       PRIMARY KEY (project_id, name)
     ) STRICT;`,
    `ALTER TABLE instruction_snapshots ADD COLUMN path TEXT NOT NULL DEFAULT 'AGENTS.md';
     CREATE INDEX snapshots_by_file ON instruction_snapshots (project_id, path, position);`,
  ],
};
