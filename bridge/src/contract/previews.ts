import * as z from 'zod';

export const PreviewQuery = z.strictObject({ path: z.string().min(1).max(4096) });

/** PDFs and images are served as their bytes instead. */
export interface TextPreview {
  text: string;
  /** True when the file goes on. */
  truncated: boolean;
}
