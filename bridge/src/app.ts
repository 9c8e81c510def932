import { ChatGptAccount } from './account/account.ts';
import { Budget, budgetSchema } from './account/budget.ts';
import { Models } from './account/models.ts';
import { ProviderTools } from './account/provider-tools.ts';
import { Actions } from './actions/actions.ts';
import { actionsSchema } from './actions/runs.ts';
import { wireAudit } from './app/audit.ts';
import { wireBrowser } from './app/browser.ts';
import { wireCheckup } from './app/checkup.ts';
import { wireCompose } from './app/compose.ts';
import { wireEntities } from './app/entities.ts';
import { wireExtensions } from './app/extensions.ts';
import { wireFiles } from './app/files.ts';
import { wireGate } from './app/gate.ts';
import { wireHome } from './app/home.ts';
import { wireMemory } from './app/memory.ts';
import { wireOrganise } from './app/organise.ts';
import { wirePhones } from './app/phones.ts';
import { wireSchedules } from './app/schedules.ts';
import { wireUndo } from './app/undo.ts';
import { wireWorkers } from './app/workers.ts';
import { AuditLog } from './audit/audit-log.ts';
import { auditSchema } from './audit/head.ts';
import { reachesHead } from './audit/reaches-head.ts';
import { ChatFiles } from './chats/chat-files.ts';
import { Chats } from './chats/chats.ts';
import { contextSchema } from './chats/context-meter.ts';
import { TurnQueue } from './chats/queue.ts';
import { TurnRunner } from './chats/runner.ts';
import { chatsSchema } from './chats/schema.ts';
import { searchSchema } from './chats/search.ts';
import { Transcript } from './chats/transcript.ts';
import type { InstructionSource, TurnCheck } from './chats/turn-context.ts';
import { Turns } from './chats/turns.ts';
import { checkupSchema } from './checkup/checkup.ts';
import { CodexAccountApi } from './codex/account-api.ts';
import { APP_GATE_PORT } from './codex/image.ts';
import { installedCodexFolder } from './codex/launch.ts';
import { OneOffThreads } from './codex/one-off.ts';
import { Placeholders } from './codex/placeholders.ts';
import { CommandLimits } from './codex/runaway/limits.ts';
import { Watchdog } from './codex/runaway/watchdog.ts';
import { CodexRuntime } from './codex/runtime.ts';
import { Threads } from './codex/threads.ts';
import type { SettingsPatch } from './contract/system.ts';
import { Feed } from './events/feed.ts';
import { extensionsSchema } from './extensions/schema.ts';
import { privateFolder } from './files/private.ts';
import { grantsSchema } from './gate/grants.ts';
import { guardianSchema } from './gate/guardian/guardian.ts';
import { serveMcp } from './gate/mcp-endpoint.ts';
import { homeChangesSchema } from './home/change/records.ts';
import { findingsSchema } from './home/check/findings.ts';
import { openHost } from './host/host.ts';
import { hostSchema } from './host/store.ts';
import { announce, type Supervisor } from './link/discovery.ts';
import { HouseAddresses, houseAddressesSchema } from './link/house-addresses.ts';
import { openMcp } from './mcp/mcp.ts';
import { notesSchema } from './notes/notes.ts';
import { pushesSchema } from './phones/pushes.ts';
import type { AppStart } from './sandbox/start-record.ts';
import { schedulesSchema } from './schedules/store.ts';
import { addRoutes, createServer, type ServerOptions } from './server/server.ts';
import { APP, preparePaths } from './settings/paths.ts';
import { instanceId, SettingsStore, settingsSchema } from './settings/settings.ts';
import { loadToken } from './settings/token.ts';
import { BackupGuard } from './store/backup-guard.ts';
import { lockData } from './store/lock.ts';
import { openDatabase, refuseEmptied } from './store/migrate.ts';
import { Restore, restoreSchema } from './store/restore.ts';
import { adoptSnapshot, emptySpool, isTornJson, sweepSnapshots } from './store/snapshot.ts';
import { StateFiles } from './store/state-files.ts';
import { keepSteadyForBackups } from './store/steady-copy.ts';
import { checkpointsSchema } from './workspaces/checkpoints/schema.ts';
import { Projects, projectsSchema } from './workspaces/projects.ts';
import { uploadsSchema } from './workspaces/uploads.ts';
import { Workspaces } from './workspaces/workspaces.ts';

export const SCHEMAS = [
  settingsSchema,
  projectsSchema,
  chatsSchema,
  searchSchema,
  restoreSchema,
  auditSchema,
  checkupSchema,
  grantsSchema,
  guardianSchema,
  notesSchema,
  homeChangesSchema,
  findingsSchema,
  checkpointsSchema,
  uploadsSchema,
  contextSchema,
  schedulesSchema,
  pushesSchema,
  houseAddressesSchema,
  budgetSchema,
  actionsSchema,
  hostSchema,
  extensionsSchema,
];

export interface BridgeOptions extends ServerOptions {
  data: string;
  workspaces: string | undefined;
  host: string;
  port: number;
  settings: SettingsPatch;
  /** What the owner permits. A feature also has to exist, and to pass its proof. */
  features: Record<'mcp' | 'local_mcp' | 'stdio_mcp' | 'browser', boolean>;
  /** The folder of the stdio MCP packages, outside the App. */
  mcpPackages?: string | undefined;
  /** In place of a quarter of the machine's. */
  commandMemoryBytes?: number | undefined;
  scriptedService: string | undefined;
  /** Set in the App. */
  appStart?: AppStart;
  /** Set in the App, and by `serve --supervisor`. */
  supervisor?: Supervisor | undefined;
}

/** Wires the Bridge together and starts it. What started last stops first. */
export async function startBridge(options: BridgeOptions) {
  await using started = new AsyncDisposableStack();
  const paths = preparePaths(options.data, options.workspaces);
  started.defer(lockData(paths.lock));
  const stateFiles = new StateFiles(paths.data);
  adoptSnapshot(stateFiles, SCHEMAS, (copy) => reachesHead(paths.data, copy));
  if (stateFiles.marked) refuseEmptied(paths.database);
  const db = openDatabase(paths.database, SCHEMAS);
  started.defer(() => db.close());
  started.defer(keepSteadyForBackups(db, stateFiles));
  const token = await loadToken(paths.token);

  const server = createServer(options);
  const { log } = server;
  const backups = new BackupGuard(stateFiles, log);
  started.defer(() => backups.catchUp());
  const feed = new Feed((send) => db.afterCommit(send));
  const restore = new Restore(db, () => feed.publish({ type: 'restore.changed' }));
  const settings = new SettingsStore(db, feed, options.settings);

  const { scriptedService, appStart } = options;
  const audit = new AuditLog(paths.data, db, log);
  privateFolder(audit.segments.folder);
  const commandLimits = new CommandLimits(settings, paths.workspaces, options.commandMemoryBytes);
  const gating = wireGate({ db, paths, feed, settings, audit, commandLimits });
  restore.register(gating.grants.hold);
  const instructionSources: InstructionSource[] = [];
  const notes = wireMemory({ ...gating, db, feed, instructionSources });
  const endpoint = await serveMcp(gating.mcpServices, appStart ? APP_GATE_PORT : 0, log);
  started.defer(endpoint.close);

  const packageFolder = appStart ? APP.codex : installedCodexFolder();
  const setting = { packageFolder, gateOrigin: endpoint.origin, scriptedService, appStart };
  const runtime = new CodexRuntime({ paths, setting, feed, log });
  const threads = new Threads(runtime, new Placeholders(backups));
  const accountApi = new CodexAccountApi(runtime);
  const isSignInDamaged = () => isTornJson(stateFiles.signIn);
  if (isSignInDamaged()) log.error({ code: 'sign_in_damaged' }, `${stateFiles.signIn} is damaged. Sign in again.`);
  const account = new ChatGptAccount(accountApi, feed, restore, isSignInDamaged);
  const models = new Models(accountApi, feed);
  const oneOffs = new OneOffThreads(runtime);
  const budget = new Budget(db, account, settings);
  gating.guardian.connect({ classifier: oneOffs, models, budget });

  const workspaces = new Workspaces(paths);
  const projects = new Projects(db, feed, workspaces);
  const chats = new Chats({ ...gating, db, feed, projects, workspaces, models });
  const transcript = new Transcript(db, feed, paths.spool);
  const turns = new Turns({ db, feed, chats, transcript });
  const parts = {
    ...gating,
    ...wireFiles(db, paths, settings),
    backups,
    projects,
    feed,
    log,
    settings,
    runtime,
    threads,
    watchdog: new Watchdog({ runtime, limits: commandLimits, log }),
    oneOffs,
    account,
    budget,
    models,
    providerTools: new ProviderTools(accountApi, feed),
    houseAddresses: new HouseAddresses(db),
    instructionSources,
    turnChecks: [] as TurnCheck[],
    notes,
    workspaces,
    chats,
    turns,
    transcript,
    chatFiles: new ChatFiles({ db, paths, chats, workspaces }),
    ...wireUndo({ ...gating, db, log, backups, paths, workspaces, chats, turns, transcript }),
    ...wireCompose({ ...gating, db, feed, runtime, account, chats, turns, transcript }),
  };
  const homeParts = { ...parts, db, paths, restore, started };
  const homeServices = wireHome(homeParts);
  const auditing = wireAudit({ ...homeParts, ...homeServices, audit });
  const phoning = wirePhones({ ...homeParts, ...homeServices });
  const workers = await wireWorkers(homeParts, options.features, appStart);
  const mcp = await openMcp({ ...homeParts, workers, appStart, packagesFolder: options.mcpPackages }, options.features);
  const extensions = wireExtensions(homeParts);
  const queue = new TurnQueue({ ...parts, runner: new TurnRunner(parts) });
  const organising = wireOrganise({ ...parts, db });
  started.defer(() => organising.search.close());
  const scheduling = wireSchedules({ ...homeParts, ...homeServices, ...phoning, ...organising, queue });
  const host = await openHost(homeParts, (id) => scheduling.store.get(id));

  restore.start(stateFiles, () => queue.dropRestored());
  started.defer(sweepSnapshots(stateFiles));
  await parts.checkpoints.recover();
  scheduling.launcher.recover();
  queue.start();
  emptySpool(stateFiles);
  runtime.start();
  started.defer(() => runtime.stop());
  started.defer(() => queue.close());

  const checkup = wireCheckup({ ...parts, mcp, db, paths, setting, audit });
  checkup.start();
  started.defer(() => checkup.stop());

  await addRoutes(server, token, {
    ...parts,
    ...organising,
    ...homeServices,
    ...phoning,
    ...auditing,
    ...extensions,
    queue,
    mcp,
    workers,
    browserUnavailable: await wireBrowser(homeParts, options.features.browser, workers),
    scheduling,
    host,
    restore,
    checkup,
    entities: wireEntities({ ...parts, started, checkup, scheduleStates: scheduling.states }),
    actions: new Actions({ ...parts, ...organising, db, queue, schedules: scheduling.schedules }),
    auditLog: audit,
    instanceId: instanceId(db),
  });
  started.defer(() => server.close());
  const url = await server.listen({ host: options.host, port: options.port });
  if (options.supervisor) started.defer(announce(options.supervisor, { port: Number(new URL(url).port), token }, log));

  const running = started.move();
  return { url, tokenFile: paths.token, stop: () => running.disposeAsync() };
}
