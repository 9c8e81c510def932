import { parseArgs } from 'node:util';
import * as z from 'zod';
import { Refusal } from '../contract/refusal.ts';

export const usageError = (message: string) => new Refusal(400, 'usage', message);

export const Switch = z.boolean().default(false);
export const LogLevel = z.enum(['debug', 'info', 'warn', 'error']).default('info');
/** It receives the sign-in, so it must be on this machine. */
export const ScriptedService = z
  .url({ protocol: /^http$/, hostname: /^(127\.0\.0\.1|localhost|\[::1\])$/, error: 'must be an http URL on loopback' })
  .transform((url) => new URL(url).origin)
  .optional();

/** Reads the `--name value` flags that `schema` lists. A field that is a defaulted boolean is a switch. */
export function parseFlags<Schema extends z.ZodObject>(args: string[], schema: Schema): z.infer<Schema> {
  const options = Object.entries(schema.shape).map(([name, field]) => {
    const isSwitch = field instanceof z.ZodDefault && field.unwrap() instanceof z.ZodBoolean;
    return [name, { type: isSwitch ? 'boolean' : 'string' }] as const;
  });
  let values: unknown;
  try {
    ({ values } = parseArgs({ args, options: Object.fromEntries(options) }));
  } catch (error) {
    throw usageError((error as Error).message);
  }
  const { data, error } = schema.safeParse(values);
  if (error) throw usageError(error.issues.map(({ path, message }) => `--${path.join()}: ${message}`).join('\n'));
  return data;
}
