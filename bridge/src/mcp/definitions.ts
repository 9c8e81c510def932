// What a server says about its tools, and what happens to a person's choices when that changes.
import { hash } from 'node:crypto';
import type { Tool } from '@modelcontextprotocol/client';
import type { McpServerPatch, McpToolDefinition } from '../contract/mcp.ts';
import { notFound, Refusal } from '../contract/refusal.ts';
import { scanLongText } from '../gate/scan/rules.ts';
import { maskText } from '../secrets/known.ts';
import type { Listed, SavedServer, SavedTool } from './registry.ts';

const MAX_TOOLS = 500;
/** Codex cannot read JSON that is nested much deeper, and would lose every tool. */
const MAX_DEPTH = 64;
const MAX_NAME = 200;
const MAX_LIST_CHARACTERS = 2 * 1024 * 1024;
/** OpenAI takes 64 characters, of which Codex uses 12. */
const MAX_POLICY_NAME = 52;
const MAX_SERVER_PART = 16;

const tooLarge = () => new Refusal(502, 'mcp_list_too_large', "The server's list of tools is too large to use.");

const wordsOf = (text: string) =>
  (
    text
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .match(/[A-Za-z\d]+/g) ?? []
  ).join('_');

export function serverPolicyName(name: string, taken: string[]): string {
  const part = wordsOf(name).toLowerCase().slice(0, MAX_SERVER_PART).replace(/_$/, '');
  const base = `mcp_${part || 'server'}`;
  let free = base;
  for (let number = 2; taken.includes(free); number += 1) free = `${base}_${number}`;
  return free;
}

function toolPolicyName(server: SavedServer, name: string, taken: Set<string>): string {
  const plain = `${server.policy_name}__${wordsOf(name) || 'tool'}`;
  if (plain.length <= MAX_POLICY_NAME && !taken.has(plain)) return plain;
  return `${plain.slice(0, MAX_POLICY_NAME - 9)}_${hash('sha256', name).slice(0, 8)}`;
}

/** Copies JSON with each text, keys included, passed through `change`. */
function mapTexts<T>(value: T, change: (text: string) => string, depth = 0): T {
  if (depth > MAX_DEPTH) throw tooLarge();
  if (typeof value === 'string') return change(value) as T;
  if (Array.isArray(value)) return value.map((entry) => mapTexts(entry, change, depth + 1)) as T;
  if (!value || typeof value !== 'object') return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, entry]) => [change(key), mapTexts(entry, change, depth + 1)]),
  ) as T;
}

/** Some servers order their keys differently at each start. */
const withSortedKeys = (_key: string, value: unknown) =>
  value && typeof value === 'object' && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

function definitionOf(tool: Tool): McpToolDefinition {
  return {
    title: tool.title ?? null,
    description: tool.description ?? '',
    input_schema: tool.inputSchema,
    ...(tool.outputSchema && { output_schema: tool.outputSchema }),
    annotations: tool.annotations ?? {},
  };
}

async function warningsOn(named: object): Promise<string[]> {
  const texts: string[] = [];
  mapTexts(named, (text) => {
    texts.push(text);
    return text;
  });
  return (await scanLongText(texts.join('\n'))).reasons;
}

/** Masks, fingerprints and scans a server's list. What is `known` is not scanned again. */
export async function examine(tools: Tool[], known: SavedTool[], secrets: string[]): Promise<Listed[]> {
  const whole = JSON.stringify(tools);
  if (
    tools.length > MAX_TOOLS ||
    whole.length > MAX_LIST_CHARACTERS ||
    tools.some(({ name }) => name.length > MAX_NAME)
  ) {
    throw tooLarge();
  }
  if (new Set(tools.map(({ name }) => name)).size < tools.length) {
    throw new Refusal(502, 'mcp_invalid_answer', 'The server lists two tools under one name, so it cannot be used.');
  }
  const hasSecret = maskText(whole, secrets) !== whole;
  const safe = mapTexts(tools, (text) => (hasSecret ? maskText(text, secrets) : text).toWellFormed());
  const listed: Listed[] = [];
  for (const tool of safe) {
    const named = { name: tool.name, definition: definitionOf(tool) };
    const fingerprint = hash('sha256', JSON.stringify(named, withSortedKeys));
    const warnings = known.find((each) => each.hash === fingerprint)?.warnings ?? (await warningsOn(named));
    listed.push({ ...named, hash: fingerprint, warnings });
  }
  return listed;
}

/** New tools are off. So are changed ones, even if the server changes them back. */
export function reconcile(server: SavedServer, listed: Listed[]): SavedTool[] {
  const taken = new Set(server.tools.map(({ policy_name }) => policy_name));
  const known = new Map(server.tools.map((tool) => [tool.name, tool]));
  const present = listed.map((tool): SavedTool => {
    const before = known.get(tool.name);
    known.delete(tool.name);
    if (before?.hash === tool.hash) return { ...before, listed: true };
    const policy_name = before?.policy_name ?? toolPolicyName(server, tool.name, taken);
    taken.add(policy_name);
    const changed_from = before && before.use !== 'off' ? before.definition : (before?.changed_from ?? null);
    return { ...tool, policy_name, listed: true, use: 'off', changed_from };
  });
  const missing = [...known.values()].filter(({ use }) => use !== 'off').map((tool) => ({ ...tool, listed: false }));
  return [...present, ...missing].sort((a, b) => (a.name < b.name ? -1 : 1));
}

export function withChoices(tools: SavedTool[], choices: NonNullable<McpServerPatch['tools']>): SavedTool[] {
  for (const choice of choices) {
    const tool = tools.find(({ name }) => name === choice.name);
    if (!tool) throw notFound('tool');
    if (choice.use !== 'off' && choice.hash !== tool.hash) {
      throw new Refusal(409, 'mcp_tool_changed', 'The server has changed this tool since you read it. Read it again.');
    }
  }
  return tools.map((tool) => {
    const choice = choices.findLast(({ name }) => name === tool.name);
    return choice ? { ...tool, use: choice.use, changed_from: null } : tool;
  });
}
