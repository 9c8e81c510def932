/** PDFs and images are served as their bytes instead. */
export interface TextPreview {
  text: string;
  /** True when the file goes on. */
  truncated: boolean;
}
