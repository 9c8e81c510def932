import { ChatGptAccount } from './account/account.ts';
import { Models } from './account/models.ts';
import { Chats } from './chats/chats.ts';
import { TurnQueue } from './chats/queue.ts';
import { TurnRunner } from './chats/runner.ts';
import { chatsSchema } from './chats/schema.ts';
import { Transcript } from './chats/transcript.ts';
import { Turns } from './chats/turns.ts';
import { CodexAccountApi } from './codex/account-api.ts';
import { installedCodexFolder } from './codex/launch.ts';
import { CodexRuntime } from './codex/runtime.ts';
import { Threads } from './codex/threads.ts';
import type { SettingsPatch } from './contract/system.ts';
import { Feed } from './events/feed.ts';
import { Gate } from './gate/gate.ts';
import { hookService } from './gate/hook-service.ts';
import { serveMcp } from './gate/mcp-endpoint.ts';
import { readModeCheck } from './gate/read-mode.ts';
import { addRoutes, createServer, type ServerOptions } from './server/server.ts';
import { preparePaths } from './settings/paths.ts';
import { instanceId, SettingsStore, settingsSchema } from './settings/settings.ts';
import { loadToken } from './settings/token.ts';
import { lockData } from './store/lock.ts';
import { openDatabase } from './store/migrate.ts';
import { Projects, projectsSchema } from './workspaces/projects.ts';
import { Workspaces } from './workspaces/workspaces.ts';

const SCHEMAS = [settingsSchema, projectsSchema, chatsSchema];

export interface BridgeOptions extends ServerOptions {
  data: string;
  workspaces: string | undefined;
  host: string;
  port: number;
  settings: SettingsPatch;
  scriptedService: string | undefined;
}

/** Wires the Bridge together and starts it. What started last stops first. */
export async function startBridge(options: BridgeOptions) {
  await using started = new AsyncDisposableStack();
  const paths = preparePaths(options.data, options.workspaces);
  started.defer(lockData(paths.lock));
  const db = openDatabase(paths.database, SCHEMAS);
  started.defer(() => db.close());
  const token = await loadToken(paths.token);

  const server = createServer(options);
  const { log } = server;
  const feed = new Feed();
  const settings = new SettingsStore(db, feed, options.settings);

  const gate = new Gate([readModeCheck]);
  const endpoint = await serveMcp({ gate: hookService(gate) }, 0, log);
  started.defer(endpoint.close);

  const { scriptedService } = options;
  const setting = { packageFolder: installedCodexFolder(), gateOrigin: endpoint.origin, scriptedService };
  const runtime = new CodexRuntime({ paths, setting, feed, log });
  const threads = new Threads(runtime);
  const accountApi = new CodexAccountApi(runtime);
  const account = new ChatGptAccount(accountApi, feed);
  const models = new Models(accountApi, feed);

  const workspaces = new Workspaces(paths);
  const projects = new Projects(db, feed, workspaces);
  const chats = new Chats({ db, feed, projects, workspaces, models });
  const transcript = new Transcript(db, feed, paths.spool);
  const turns = new Turns({ db, feed, chats, transcript });
  const parts = { feed, log, settings, runtime, threads, gate, account, models, workspaces, chats, turns, transcript };
  const queue = new TurnQueue({ ...parts, runner: new TurnRunner(parts) });

  queue.start();
  runtime.start();
  started.defer(() => runtime.stop());
  started.defer(() => queue.close());

  await addRoutes(server, token, { ...parts, projects, queue, instanceId: instanceId(db) });
  started.defer(() => server.close());
  const url = await server.listen({ host: options.host, port: options.port });

  const running = started.move();
  return { url, tokenFile: paths.token, stop: () => running.disposeAsync() };
}
