import { isUtf8 } from 'node:buffer';

/** What spreadsheets and editors save today. Among all encodings, a short file is often taken for one of DOS. */
const ENCODINGS = [
  ...['utf-8', 'utf-16', 'utf-16-le', 'utf-16-be', 'gb18030', 'big5hkscs', 'cp932', 'cp949'],
  ...['cp1250', 'cp1251', 'cp1252', 'cp1253', 'cp1254', 'cp1255', 'cp1256', 'cp1257'],
];

async function encodingOf(bytes: Buffer): Promise<string | null> {
  // The detector's tables stay in memory, some 60 MB, and it takes a log with colour codes for binary.
  if (isUtf8(bytes)) return 'utf-8';
  const { chardet } = await import('jschardet');
  return chardet.detect(bytes, { includeEncodings: ENCODINGS, maxBytes: bytes.length }).encoding;
}

/** The text of a file or its start, less a last character that was cut in half. Nothing if it is not text. */
export async function decodeText(bytes: Buffer): Promise<string | undefined> {
  const [encoding, { default: iconv }] = await Promise.all([encodingOf(bytes), import('iconv-lite')]);
  const text = encoding ? iconv.decode(bytes, encoding).replace(/\uFFFD$/, '') : '\0';
  return text.includes('\0') ? undefined : text;
}
