import * as z from 'zod';

/** What is asked, and what comes back. A result names only the fields that the Bridge reads. */
export const request = <Args extends z.ZodRawShape, Result extends z.ZodType>(args: Args, result: Result) => ({
  args: z.strictObject(args),
  result,
});

/**
 * What a person or an integration's author wrote, and Home Assistant passes on unchecked. The type says what it should
 * be. One odd device or action must not cost the whole answer.
 */
export const written = <Usual>() => z.unknown().optional() as z.ZodType as z.ZodType<Usual>;

/** A number that equals a secret, such as a PIN, arrives as a mask. */
export const Maskable = z.union([z.number(), z.literal('[redacted]')]);

/** A record that is about a hidden entity arrives as this. */
export const Hidden = z.literal('[hidden]');

export const Config = z.record(z.string(), z.unknown());
export const Texts = z.array(z.string());
export const TextOrNull = z.string().nullable();
export const byName = <Value extends z.ZodType>(value: Value) => z.record(z.string(), value);
