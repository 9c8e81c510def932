// What Codex is told of the home before a chat's first prompt. Its size does not grow with the home.
import { problemOf } from '../../contract/refusal.ts';
import type { TurnContext } from '../../gate/turn-context.ts';
import type { Home } from '../../link/home.ts';
import type { HomeSnapshot } from '../../link/home-snapshot.ts';
import { domainOf } from '../model/config.ts';
import { listingsOf } from './directory.ts';
import { largestFirst } from './tool.ts';

const REMEMBERED_CHATS = 50;

/** As many as fit in `bytes`, which bound tokens in any script. As JSON, so that no name can pass for other text. */
function some(names: string[], bytes: number): string {
  let room = bytes;
  const short = names.map((name) => name.slice(0, 60).toWellFormed());
  const shown = short.filter((name) => {
    room -= Buffer.byteLength(JSON.stringify(name)) + 1;
    return room >= 0;
  });
  return JSON.stringify(shown) + (shown.length < names.length ? ` and ${names.length - shown.length} more` : '');
}

const counted = (all: string[]) => largestFirst(all, (each) => each).map(([name, { length }]) => `${name} ${length}`);

interface Terms {
  access: string;
  app_logs: string[];
  broken: Record<string, string>;
}

export function briefingOf(home: HomeSnapshot, { access, app_logs, broken }: Terms): string {
  const { config, states, entities, devices } = home;
  const names = (kind: 'area' | 'floor' | 'label') => listingsOf(home, kind).map(({ name }) => name);
  const lists: [title: string, names: string[], bytes: number][] = [
    ['Entities by domain', counted([...states.keys()].map(domainOf)), 600],
    ['Entities by integration', counted([...entities.values()].map(({ platform }) => platform)), 400],
    ['Floors', names('floor'), 150],
    ['Areas', names('area'), 800],
    ['Labels', names('label'), 250],
    ['Apps whose logs you may read', app_logs, 250],
    ['Tools that need these are off, as Home Assistant cannot run them', Object.keys(broken), 200],
  ];
  const { temperature, length } = config.unit_system;
  return [
    `You are inside this Home Assistant: ${config.version}, time zone ${config.time_zone} (go by this one), language ${config.language}, ` +
      `units ${temperature} and ${length}, currency ${config.currency}.`,
    access === 'read' ? 'You may only read this home. The user can allow more in the options of the integration.' : [],
    `At the time of this briefing it had ${states.size} entities and ${devices.size} devices.`,
    lists.filter(([, all]) => all.length).map(([title, all, bytes]) => `${title}: ${some(all, bytes)}`),
  ]
    .flat()
    .join('\n');
}

/** A chat keeps its briefing while the link's terms hold, since new instructions reload its thread. */
export function briefings(home: Home): (turn: TurnContext) => Promise<string> {
  const byChat = new Map<string, string>();
  home.onStatus(() => byChat.clear());
  return async ({ chatId, report }) => {
    try {
      const briefing = byChat.get(chatId) ?? briefingOf(await home.snapshot(), home.status);
      byChat.delete(chatId);
      byChat.set(chatId, briefing);
      for (const oldest of byChat.keys().take(Math.max(0, byChat.size - REMEMBERED_CHATS))) byChat.delete(oldest);
      return briefing;
    } catch (error) {
      report({ code: 'no_briefing', message: `Codex got no overview of the home. ${problemOf(error).message}` });
      return '';
    }
  };
}
