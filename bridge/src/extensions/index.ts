import type { Audit } from '../audit/audit.ts';
import type { CodexRuntime } from '../codex/runtime.ts';
import type { Log } from '../contract/log.ts';
import type { Feed } from '../events/feed.ts';
import type { Feature } from '../feature/feature.ts';
import type { HouseAddresses } from '../link/house-addresses.ts';
import type { Paths } from '../settings/paths.ts';
import type { BackupGuard } from '../store/backup-guard.ts';
import type { Database } from '../store/database.ts';
import type { Projects } from '../workspaces/projects.ts';
import type { Quota } from '../workspaces/quota.ts';
import type { Workspaces } from '../workspaces/workspaces.ts';
import { EXTENSION_WORDS } from './audit-words.ts';
import { InstructionFiles } from './instructions.ts';
import { Marketplaces } from './plugins/marketplaces.ts';
import { Plugins } from './plugins/plugins.ts';
import { instructionRoutes, pluginRoutes, skillRoutes } from './routes.ts';
import { extensionsSchema } from './schema.ts';
import { SkillSwitches } from './skill-switches.ts';
import { ProjectSkills } from './skills.ts';

interface Needs {
  db: Database;
  feed: Feed;
  log: Log;
  audit: Audit;
  paths: Paths;
  backups: BackupGuard;
  runtime: CodexRuntime;
  houseAddresses: HouseAddresses;
  projects: Projects;
  workspaces: Workspaces;
  quota: Quota;
}

export const extensionsFeature: Feature<Needs> = {
  schemas: [extensionsSchema],
  auditWords: EXTENSION_WORDS,
  open({ db, feed, log, audit, paths, backups, runtime, houseAddresses, projects, workspaces, quota }) {
    const skillSwitches = new SkillSwitches(db);
    const instructionFiles = new InstructionFiles({ db, feed, audit, paths, projects, workspaces });
    const projectSkills = new ProjectSkills({ db, feed, audit, paths, projects, workspaces, runtime, skillSwitches });
    const marketplaces = new Marketplaces({
      db,
      feed,
      audit,
      paths,
      projects,
      workspaces,
      backups,
      quota,
      houseAddresses,
    });
    const plugins = new Plugins({
      db,
      feed,
      log,
      audit,
      paths,
      projects,
      workspaces,
      runtime,
      quota,
      skillSwitches,
      projectSkills,
      marketplaces,
    });
    return {
      routes: [
        (server) => skillRoutes(server, feed, projectSkills),
        (server) => instructionRoutes(server, instructionFiles),
        (server) => pluginRoutes(server, feed, marketplaces, plugins),
      ],
      instructions: [instructionFiles.global],
      skillsOff: [skillSwitches],
    };
  },
};
