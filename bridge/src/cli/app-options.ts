import { readFileSync } from 'node:fs';
import * as z from 'zod';
import { Refusal } from '../contract/refusal.ts';
import { Settings } from '../contract/system.ts';
import { LogLevel, Switch } from './flags.ts';

/** The options of the App's manifest. */
export const AppOptions = z.object({
  enable_mcp: Switch,
  enable_local_mcp: Switch,
  enable_stdio_mcp: Switch,
  enable_browser: Switch,
  max_parallel_turns: Settings.shape.max_parallel_turns.optional(),
  log_level: LogLevel,
});

export function readAppOptions(file: string): z.infer<typeof AppOptions> {
  const invalid = (cause: string) => new Refusal(400, 'invalid_options', `The options in ${file} are wrong: ${cause}`);
  // The decoder drops a byte order mark.
  const text = new TextDecoder().decode(readFileSync(file));
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    throw invalid((error as Error).message);
  }
  const { data, error } = AppOptions.safeParse(json);
  if (error) throw invalid(z.prettifyError(error));
  return data;
}
