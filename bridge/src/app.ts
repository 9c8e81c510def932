import { budgetSchema } from './account/budget.ts';
import { openAccount } from './account/index.ts';
import { actionsFeature } from './actions/index.ts';
import { assistFeature } from './assist/index.ts';
import { titlesOf } from './audit/actions.ts';
import { AuditLog } from './audit/audit-log.ts';
import { auditSchema } from './audit/head.ts';
import { reachesHead } from './audit/reaches-head.ts';
import { auditRoutes } from './audit/routes.ts';
import type { Names } from './audit/wording.ts';
import { browserFeature } from './browser/index.ts';
import { openChats } from './chats/index.ts';
import { chatsSchema } from './chats/schema.ts';
import { searchSchema } from './chats/transcript/search.ts';
import { contextSchema } from './chats/turn/context-meter.ts';
import { checkupFeature } from './checkup/index.ts';
import { type Candidate, letProofGoOn } from './codex/candidate.ts';
import { OneOffThreads } from './codex/one-off.ts';
import { Placeholders } from './codex/placeholders.ts';
import { CommandLimits } from './codex/runaway/limits.ts';
import { Watchdog } from './codex/runaway/watchdog.ts';
import { CodexRuntime } from './codex/runtime.ts';
import { Threads } from './codex/threads.ts';
import { entitiesFeature } from './entities/index.ts';
import { Feed } from './events/feed.ts';
import { extensionsFeature } from './extensions/index.ts';
import type { Contributed, Contribution } from './feature/feature.ts';
import { gathered } from './feature/feature.ts';
import { FeatureList } from './feature/list.ts';
import { privateFolder } from './files/private.ts';
import { grantsSchema } from './gate/grants.ts';
import { guardianSchema } from './gate/guardian/guardian.ts';
import { openGate } from './gate/index.ts';
import type { TurnContext } from './gate/turn-context.ts';
import type { Ground } from './ground.ts';
import { homeFeature } from './home/index.ts';
import { hostFeature } from './host/index.ts';
import { announce } from './link/discovery.ts';
import { Home } from './link/home.ts';
import { HouseAddresses, houseAddressesSchema } from './link/house-addresses.ts';
import { linkRoutes } from './link/routes.ts';
import { mcpFeature } from './mcp/index.ts';
import { notesFeature } from './notes/index.ts';
import { phonesFeature } from './phones/index.ts';
import { schedulesFeature } from './schedules/index.ts';
import { createServer, guardRoutes } from './server/server.ts';
import { instanceId, SettingsStore, settingsSchema } from './settings/settings.ts';
import { VERSION } from './settings/version.ts';
import { BackupGuard } from './store/backup-guard.ts';
import type { Schema } from './store/migrate.ts';
import { inMigrationOrder, openDatabase, refuseEmptied } from './store/migrate.ts';
import { Restore, restoreSchema } from './store/restore.ts';
import { adoptSnapshot, emptySpool, sweepSnapshots } from './store/snapshot.ts';
import { SteadyCopy } from './store/steady-copy.ts';
import { systemFeature } from './system/index.ts';
import { unattendedFeature } from './unattended/index.ts';
import { workersFeature } from './workers/index.ts';
import type { WorkerKind } from './workers/kind.ts';
import { checkpointsSchema } from './workspaces/checkpoints/schema.ts';
import { openWorkspaces } from './workspaces/index.ts';
import { projectsSchema } from './workspaces/projects.ts';
import { uploadsSchema } from './workspaces/uploads.ts';

/** What every feature can count on, lowest floor first. */
async function openCore(ground: Ground, opened: AsyncDisposableStack, contributed: Contributed) {
  const { options, paths, stateFiles, endpoint, setting } = ground;
  adoptSnapshot(stateFiles, SCHEMAS, (copy) => reachesHead(paths.data, copy));
  if (stateFiles.marked) refuseEmptied(paths.database);
  const steady = new SteadyCopy(stateFiles);
  const db = openDatabase(paths.database, SCHEMAS, () => steady.beforeWrite());
  opened.defer(() => db.close());
  opened.defer(() => steady.release());

  const server = createServer(options);
  await letProofGoOn();
  const { log } = server;
  setting.renewalRelay?.logTo(log);
  const backups = new BackupGuard(stateFiles, log);
  opened.defer(() => backups.catchUp());
  const feed = new Feed((send) => db.afterCommit(send));
  const holds = () => contributed('holds');
  const restore = new Restore(db, () => feed.publish({ type: 'restore.changed' }), holds);
  const settings = new SettingsStore(db, feed, options.settings);
  const audit = new AuditLog(paths.data, db, log, () => feed.publish({ type: 'audit.appended' }));
  privateFolder(audit.segments.folder);
  const home = new Home(feed);
  const houseAddresses = new HouseAddresses(db);

  const runtime = new CodexRuntime({ paths, setting, feed, log, askPerson: (params) => threads.ask(params) });
  const threads: Threads = new Threads(runtime, new Placeholders(backups));
  const oneOffs = new OneOffThreads(runtime, paths, setting.packageFolder);
  const commandLimits = new CommandLimits(settings, paths.workspaces, options.commandMemoryBytes);
  const watchdog = new Watchdog({ runtime, limits: commandLimits, log });

  const accounting = openAccount({ db, feed, log, audit, settings, restore, runtime, signInFile: stateFiles.signIn });
  const { account, models, budget, providerTools } = accounting;
  const { workspaces, projects, quota, uploads, attachments } = openWorkspaces({ db, feed, paths, settings });

  const beforeWrite = (turn: TurnContext): Promise<void> => checkpoints.beforeWrite(turn);
  const gating = openGate({
    guardianWaitMs: options.guardianWaitMs,
    db,
    feed,
    audit,
    paths,
    settings,
    commandLimits,
    oneOffs,
    models,
    budget,
    contributed,
    beforeWrite,
  });
  const { gate, catalogue, grants, approvals, questions, inbox, guardian, checkMessage, checkInstructions } = gating;
  endpoint.serve(gating.mcpServices, log);

  const chatting = openChats({
    db,
    feed,
    log,
    audit,
    paths,
    backups,
    settings,
    runtime,
    threads,
    watchdog,
    account,
    models,
    budget,
    providerTools,
    workspaces,
    projects,
    quota,
    uploads,
    attachments,
    gate,
    catalogue,
    grants,
    questions,
    backlog: gating.backlog,
    checkMessage,
    checkInstructions,
    contributed,
  });
  const { chats, turns, transcript, checkpoints, queue, search, removal, organiser } = chatting;

  const find: Names = {
    titles: titlesOf(FEATURES.auditWords),
    chat: (id) => chats.row(id).title,
    project: (id) => projects.get(id).name,
    grant: (key) => grants.describe(key),
  };
  const users = () => contributed('link');
  const contribution: Contribution = {
    routes: [
      (server) => linkRoutes(server, { feed, home, houseAddresses, instanceId: instanceId(db), users }),
      (server) => auditRoutes(server, { feed, auditLog: audit, find }),
      accounting.routes,
      gating.routes,
      chatting.routes,
    ],
    holds: [grants.hold],
    grantHolders: [{ kind: 'chat', find: (id) => chats.row(id) }],
  };
  const gives = {
    allowed: options.features,
    appStart: options.appStart,
    packagesFolder: options.mcpPackages,
    workerKinds: (): Promise<WorkerKind[]> => FEATURES.workerKinds(options.features),
    contributed,
    db,
    feed,
    log,
    paths,
    backups,
    restore,
    settings,
    audit,
    auditLog: audit,
    home,
    houseAddresses,
    setting,
    runtime,
    oneOffs,
    account,
    models,
    budget,
    providerTools,
    workspaces,
    projects,
    quota,
    uploads,
    gate,
    catalogue,
    grants,
    consent: gating.consent,
    approvals,
    questions,
    inbox,
    guardian,
    checkMessage,
    chats,
    turns,
    transcript,
    checkpoints,
    queue,
    removal,
    organiser,
  };
  return { server, search, contribution, gives };
}

/** They open in this order and close in the reverse. It is also the order of their tools and instructions. */
export const FEATURES = new FeatureList<Awaited<ReturnType<typeof openCore>>['gives']>()
  .with(systemFeature)
  .with(extensionsFeature)
  .with(notesFeature)
  .with(homeFeature)
  .with(phonesFeature)
  .with(workersFeature)
  .with(mcpFeature)
  .with(unattendedFeature)
  .with(schedulesFeature)
  .with(hostFeature)
  .with(checkupFeature)
  .with(browserFeature)
  .with(entitiesFeature)
  .with(actionsFeature)
  .with(assistFeature);

export const SCHEMAS: Schema[] = inMigrationOrder([
  settingsSchema,
  restoreSchema,
  auditSchema,
  houseAddressesSchema,
  budgetSchema,
  projectsSchema,
  uploadsSchema,
  checkpointsSchema,
  grantsSchema,
  guardianSchema,
  chatsSchema,
  searchSchema,
  contextSchema,
  ...FEATURES.schemas,
]);

/** Builds the core and the features. No stored work is taken up yet, and Codex is not in service. */
export async function openBridge(ground: Ground, opened: AsyncDisposableStack) {
  const contributed: Contributed = gathered(() => contributions);
  const { server, search, contribution, gives: core } = await openCore(ground, opened, contributed);
  const contributions: Contribution[] = [contribution, ...(await FEATURES.open(core, opened))];
  opened.defer(() => search.close());

  async function addRoutes(): Promise<void> {
    await guardRoutes(server, ground.token);
    for (const routes of contributed('routes')) routes(server);
  }
  return { server, core, contributions, addRoutes };
}

/** Takes up stored work, puts Codex in service, and gives the address at which the Bridge listens. */
export async function runBridge(ground: Ground, started: AsyncDisposableStack, candidate: Candidate | undefined) {
  const { options, token, stateFiles } = ground;
  const { server, core, contributions, addRoutes } = await openBridge(ground, started);
  const { log, restore, checkpoints, queue, runtime } = core;

  restore.start(stateFiles, () => queue.dropRestored());
  stateFiles.recordOpenedBy(VERSION);
  started.defer(sweepSnapshots(stateFiles));
  await checkpoints.recover();
  for (const { recover } of contributions) recover?.();
  queue.start();
  emptySpool(stateFiles);
  started.defer(() => runtime.stop());
  started.defer(() => queue.close());
  for (const { start } of contributions) {
    const stop = start?.();
    if (stop) started.defer(stop);
  }

  await letProofGoOn();
  await addRoutes();
  started.defer(() => server.close());
  const url = await server.listen({ host: options.host, port: options.port });
  // Last, since a Codex that is proven already takes up queued messages at once.
  runtime.start(candidate);
  if (options.supervisor) started.defer(announce(options.supervisor, { port: Number(new URL(url).port), token }, log));
  return url;
}
