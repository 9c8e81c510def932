// The saved servers. A file of their own, not the database, where a deleted credential would linger in free pages.
import { lstatSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { Id, Timestamp } from '../contract/common.ts';
import { McpCredential, McpReach, McpToolDefinition } from '../contract/mcp.ts';
import { McpRevisionId } from '../contract/mcp-packages.ts';
import { notFound, Refusal } from '../contract/refusal.ts';
import { dropDrafts, replacePrivateFile } from '../files/private.ts';
import type { Hold } from '../store/restore.ts';
import { OAuthGrant } from './oauth/grant.ts';

const SavedTool = z.object({
  name: z.string(),
  policy_name: z.string(),
  hash: z.string(),
  definition: McpToolDefinition,
  warnings: z.array(z.string()),
  /** False while the server leaves out a tool that was picked, so that a bad moment loses no choice. */
  listed: z.boolean(),
  use: z.enum(['off', 'ask', 'allow']),
  changed_from: McpToolDefinition.nullable(),
});
export type SavedTool = z.infer<typeof SavedTool>;

const SavedPackage = z.object({
  kind: z.literal('package'),
  name: z.string(),
  revision: McpRevisionId,
  version: z.string(),
  previous: McpRevisionId.optional(),
});
export type SavedPackage = z.infer<typeof SavedPackage>;

const Listed = SavedTool.pick({ name: true, hash: true, definition: true, warnings: true });
export type Listed = z.infer<typeof Listed>;

const SavedServer = z.object({
  id: Id,
  name: z.string(),
  policy_name: z.string(),
  destination: z.union([z.object({ kind: McpReach, url: z.url(), addresses: z.array(z.string()) }), SavedPackage]),
  /** Another revision of its package, which was checked and serves no call. */
  staged: z.object({ revision: McpRevisionId, version: z.string(), tools: z.array(Listed) }).optional(),
  credential: McpCredential,
  oauth: OAuthGrant.optional(),
  paused: z.boolean(),
  /** It came back with a backup, and nobody has reviewed that yet. */
  held: z.boolean(),
  tools: z.array(SavedTool),
  created_at: Timestamp,
});
export type SavedServer = z.infer<typeof SavedServer>;

const Stored = z.object({ version: z.literal(1), servers: z.array(SavedServer) });

export interface HttpServer extends SavedServer {
  destination: Exclude<SavedServer['destination'], SavedPackage>;
}

export const isHttp = (server: SavedServer): server is HttpServer => server.destination.kind !== 'package';

export const isActive = ({ paused, held }: SavedServer) => !paused && !held;

export class Registry {
  readonly #file: string;
  readonly #changed: () => void;
  #servers: SavedServer[] | undefined;

  constructor(data: string, changed: () => void = () => {}) {
    this.#file = join(data, 'mcp-servers.json');
    this.#changed = changed;
    this.#servers = this.#read();
  }

  /** Set when the file cannot be used. It then stays as it is until `reset`. */
  get damage(): Refusal | undefined {
    if (this.#servers) return undefined;
    const advice = 'Restore a backup, or use Fix in the security checkup to start with an empty list.';
    return new Refusal(500, 'mcp_registry_damaged', `The saved list of MCP servers cannot be read. ${advice}`);
  }

  list(): SavedServer[] {
    return this.#servers ?? [];
  }

  get(id: string): SavedServer {
    const server = this.list().find((candidate) => candidate.id === id);
    if (!server) throw notFound('MCP server');
    return server;
  }

  add(server: SavedServer): void {
    this.#write([...this.list(), server]);
  }

  update(id: string, changes: Partial<SavedServer>): void {
    this.#write(this.list().map((server) => (server.id === id ? { ...server, ...changes } : server)));
  }

  /** Gives those that it removed. */
  remove(matches: (server: SavedServer) => boolean): SavedServer[] {
    const removed = this.list().filter(matches);
    if (removed.length > 0) this.#write(this.list().filter((server) => !matches(server)));
    return removed;
  }

  dropDrafts(): void {
    dropDrafts(this.#file);
  }

  /** Keeps the damaged file beside the new one. */
  reset(): void {
    // The command line may have moved it already.
    if (lstatSync(this.#file, { throwIfNoEntry: false })) renameSync(this.#file, `${this.#file}.damaged`);
    this.#servers = [];
    this.#changed();
  }

  /** A backup may hold servers that were removed since. */
  get hold(): Hold {
    const mark = (held: boolean) => () => {
      if (this.list().length > 0) this.#write(this.list().map((server) => ({ ...server, held })));
    };
    return {
      kind: 'mcp_servers',
      title: 'MCP servers',
      count: () => this.list().filter(({ held }) => held).length,
      suspend: mark(true),
      resume: mark(false),
      discard: () => void this.remove(({ held }) => held),
    };
  }

  #read(): SavedServer[] | undefined {
    const stats = lstatSync(this.#file, { throwIfNoEntry: false });
    if (!stats) return [];
    try {
      return stats.isFile() ? Stored.parse(JSON.parse(readFileSync(this.#file, 'utf8'))).servers : undefined;
    } catch {
      // The error could quote a credential.
      return undefined;
    }
  }

  #write(servers: SavedServer[]): void {
    if (this.damage) throw this.damage;
    if (JSON.stringify(servers) === JSON.stringify(this.#servers)) return;
    replacePrivateFile(this.#file, JSON.stringify({ version: 1, servers }));
    this.#servers = servers;
    this.#changed();
  }
}
