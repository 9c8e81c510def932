import { ToolGroup, type ToolInfo, type ToolPolicy } from '../contract/policy.ts';
import { Refusal } from '../contract/refusal.ts';
import type { SettingsStore } from '../settings/settings.ts';
import { BUILT_INS } from './built-ins.ts';
import { type Named, namesOf, permits } from './policy.ts';
import type { Tool, ToolProvider } from './tool.ts';
import { hasPerson, type TurnContext } from './turn-context.ts';

const namesIn = (policy: ToolPolicy | null | undefined) => (policy ? [...policy.allow, ...policy.deny] : []);

/** Which tools exist, and which of them a turn may use. */
export class Catalogue {
  readonly #settings: SettingsStore;
  readonly #providers: () => ToolProvider[];
  readonly #lent = new WeakMap<TurnContext, Tool[]>();

  constructor(settings: SettingsStore, providers: () => ToolProvider[]) {
    this.#settings = settings;
    this.#providers = providers;
  }

  /** Gives a chatless turn its tools. */
  lend(turn: TurnContext, tools: Tool[]): void {
    this.#lent.set(turn, tools);
  }

  all(): ToolInfo[] {
    return [...BUILT_INS.values(), ...this.#provided()];
  }

  /** The global policy is read afresh, so that a change reaches running turns. */
  permits(tool: Named, turn: TurnContext): boolean {
    // Nothing can scan what a search brings back, so unattended work has to ask for it by name.
    const asked = namesOf(tool).some((name) => turn.ownPolicy?.allow.includes(name));
    if (tool.name === 'web_search' && !hasPerson(turn) && !asked) return false;
    return permits([this.#settings.current.tool_policy, ...turn.policies], tool);
  }

  /** The names of Codex's own tools that the turn may use, less those that `account` marks as missing. */
  builtInsFor(turn: TurnContext, account: Record<string, boolean>): string[] {
    const usable = [...BUILT_INS.values()].filter((tool) => account[tool.name] !== false && this.permits(tool, turn));
    return usable.map(({ name }) => name);
  }

  /** What the model is shown. */
  offeredTo(turn: TurnContext): Tool[] {
    return this.#provided(turn).filter((tool) => this.permits(tool, turn));
  }

  find(name: string, turn: TurnContext): Tool | undefined {
    return this.#provided(turn).find((tool) => tool.name === name);
  }

  /** A misspelt name would deny nothing, so it is refused. One that is `stored` already may be of a tool now gone. */
  checkNames(policy: ToolPolicy | null | undefined, stored?: ToolPolicy | null): void {
    const known = new Set([...ToolGroup.options, ...this.all().flatMap(namesOf), ...namesIn(stored)]);
    const unknown = namesIn(policy).find((name) => !known.has(name));
    if (unknown) throw new Refusal(400, 'unknown_tool', `There is no tool or group called ${unknown}.`);
  }

  #provided(turn?: TurnContext): Tool[] {
    if (turn?.chatless) return this.#lent.get(turn) ?? [];
    return this.#providers().flatMap((provider) => provider.tools(turn));
  }
}
