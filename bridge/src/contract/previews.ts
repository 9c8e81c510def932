import * as z from 'zod';

/** Differs after any change to the file. Null when there is no file that can be opened. */
export const FileVersion = z.object({ version: z.string().nullable() });
export type FileVersion = z.infer<typeof FileVersion>;

/** PDFs and images are served as their bytes instead. */
export interface TextPreview {
  text: string;
  /** True when the file goes on. */
  truncated: boolean;
}
