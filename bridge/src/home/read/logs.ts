import * as z from 'zod';
import { defineTool } from '../../gate/tool.ts';
import type { Home } from '../../link/home.ts';
import type { Result } from '../../link/wire/requests.ts';
import { MASK } from '../../secrets/redact.ts';
import { clip, compact, localTime, Offset, pageOf } from '../results.ts';
import { look, type ReadTool, sum } from './tool.ts';
import { matcher } from './words.ts';

const SYSTEM_LOG = 'system_log/list';
const LEVELS = ['CRITICAL', 'ERROR', 'WARNING'];
const MAX_EXAMPLES = 4;
const TRACEBACK_CHARS = 2500;

export type LogEntry = Result<typeof SYSTEM_LOG>[number];

/** The first exception of a chain, which the others only wrap. */
const rootException = (traceback: string) =>
  traceback.split('\n').find((line) => /^\S/.test(line) && !line.startsWith('Traceback'));

const integrationOf = ({ name }: LogEntry) => /^(?:homeassistant\.|custom_)components\.(\w+)/.exec(name)?.[1] ?? name;

/** Without what differs from one occurrence to the next. An address stays, as another host is another cause. */
const shapeOf = (text: string) =>
  clip(text, 300).replace(
    /\b(\d+(?:\.\d+){3})\b|\b0x[\da-f]+|\b[\da-f]{12,}\b|\d+(?:\.\d+)?/gi,
    (_, address) => address ?? '#',
  );

const causeOf = ({ exception, message }: LogEntry) => rootException(exception) ?? message.at(-1) ?? '';

/** An exception that says something, such as which host is down, joins the integrations that share it. */
function keyOf(entry: LogEntry): string {
  const isTelling = rootException(entry.exception)?.includes(': ');
  return `${isTelling ? '' : integrationOf(entry)} ${shapeOf(causeOf(entry))}`;
}

/** One line of code may log unlike things. They can be counted apart only while each message is still kept. */
function split(entry: LogEntry): LogEntry[] {
  if (entry.exception || entry.count !== entry.message.length) return [entry];
  return [...Map.groupBy(entry.message, shapeOf).values()].map((message) => ({
    ...entry,
    message,
    count: message.length,
  }));
}

/** The gravest first, then the most frequent. */
export function groupByCause(entries: LogEntry[], timeZone: string, withTracebacks: boolean) {
  const groups = [...Map.groupBy(entries.flatMap(split), keyOf).values()].map((group) => {
    const latest = group.reduce((a, b) => (b.timestamp > a.timestamp ? b : a));
    const cause = causeOf(latest);
    const messages = [...new Set(group.flatMap(({ message }) => message))].filter((message) => message !== cause);
    const traceback = withTracebacks && latest.exception;
    const counts = group.map(({ count }) => count);
    return {
      level: LEVELS.find((level) => group.some((entry) => entry.level === level)) ?? latest.level,
      count: counts.every((count) => typeof count === 'number') ? sum(counts) : MASK,
      ...compact({
        cause: clip(cause, 600),
        integrations: [...new Set(group.map(integrationOf))],
        first: localTime(Math.min(...group.map((entry) => entry.first_occurred)) * 1000, timeZone),
        last: localTime(latest.timestamp * 1000, timeZone),
        examples: messages.slice(-MAX_EXAMPLES).map((message) => clip(message, 400)),
        traceback: traceback
          ? `${traceback.length > TRACEBACK_CHARS ? '[cut] …' : ''}${traceback.slice(-TRACEBACK_CHARS)}`
          : null,
      }),
    };
  });
  return groups.sort((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level) || Number(b.count) - Number(a.count));
}

const Query = z.string().max(200).optional().describe('Words to match');

export const systemLogTool = (home: Home): ReadTool => ({
  uses: [SYSTEM_LOG],
  tool: defineTool({
    name: 'home_log',
    group: 'home_read',
    description: "Home Assistant's recent errors and warnings, by cause. A query adds tracebacks.",
    gives: 'Page<{level,count:number,cause?,integrations:string[],first,last,examples?:string[],traceback?}>',
    input: z.strictObject({ query: Query, offset: Offset }),
    prepare: ({ query, offset }) =>
      look(query ?? 'everything', async () => {
        const matches = matcher(query);
        const entries = await home.command({ type: SYSTEM_LOG });
        const found = entries.filter(({ name, level, message, exception }) =>
          matches([name, level, ...message, exception].join(' ')),
        );
        return pageOf(groupByCause(found, home.status.time_zone, !!query), { offset });
      }),
  }),
});

export const appLogTool = (home: Home): ReadTool => ({
  uses: ['app_log'],
  tool: defineTool({
    name: 'home_app_log',
    group: 'home_read',
    description: "An App's last 2,000 log lines, newest first.",
    gives: 'Page<string>',
    input: z.strictObject({ app: z.string().describe('As the briefing names it'), query: Query, offset: Offset }),
    prepare: ({ app, query, offset }) =>
      look(app, async () => {
        const { text } = await home.operation('app_log', { slug: app });
        const lines = text.split('\n').filter(Boolean).filter(matcher(query));
        return pageOf(lines.reverse(), { offset, show: (line) => clip(line, 1000) });
      }),
  }),
});
