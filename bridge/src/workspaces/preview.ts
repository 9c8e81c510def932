import type { FileHandle } from 'node:fs/promises';
import { imageMeta } from 'image-meta';
import type { TextPreview } from '../contract/previews.ts';
import { Refusal } from '../contract/refusal.ts';
import { readStart } from '../files/read-start.ts';
import { decodeText } from '../text/decode.ts';

const MAX_PDF_BYTES = 8_000_000;
const MAX_IMAGE_BYTES = 20_000_000;
const MAX_PIXELS = 50_000_000;
const TEXT_BYTES = 256 * 1024;

const IMAGE_TYPES: Record<string, string> = {
  png: 'image/png',
  jpg: 'image/jpeg',
  gif: 'image/gif',
  webp: 'image/webp',
  bmp: 'image/bmp',
  avif: 'image/avif',
};
/** Only these reach the parser, which knows many more formats. */
const IMAGE_START = /^(\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP|BM.{4}\0{4}|.{4}ftypavif)/s;
const MARKUP_NAME = /\.(x?html?|xht|mht(ml)?|svgz?|xml|xslt?)$/i;
const MARKUP_START = /^\s*<(\?xml|!doctype|html|svg)\b/i;

export type Preview = TextPreview | { type: string; bytes: Buffer };

const noPreview = (why: string) => new Refusal(415, 'no_preview', `${why} Download it instead.`);
const tooLarge = (why: string) => new Refusal(413, 'preview_too_large', `${why} Download it instead.`);

/** Decides by a file's bytes what may be shown of it. Its name can only forbid. */
export async function previewOf(file: FileHandle, path: string): Promise<Preview> {
  const start = await readStart(file, TEXT_BYTES + 1);
  const signature = start.toString('latin1', 0, 16);
  if (signature.startsWith('%PDF-')) return { type: 'application/pdf', bytes: await whole(file, MAX_PDF_BYTES, 'PDF') };
  if (IMAGE_START.test(signature)) return checkImage(await whole(file, MAX_IMAGE_BYTES, 'image'));
  if (/\.pdf$/i.test(path)) throw noPreview('This is not a valid PDF.');

  const truncated = start.length > TEXT_BYTES;
  const text = await decodeText(start.subarray(0, TEXT_BYTES));
  if (text === undefined) throw noPreview('This kind of file cannot be shown here.');
  if (MARKUP_NAME.test(path) || MARKUP_START.test(text)) {
    throw noPreview('HTML, SVG and XML files can hold scripts, so this one is not shown here.');
  }
  return { text: text.replaceAll('\r\n', '\n'), truncated };
}

async function whole(file: FileHandle, limit: number, kind: string): Promise<Buffer> {
  // The size is checked again after reading, since a command may be adding to the file.
  const bytes = (await file.stat()).size <= limit && (await readStart(file, limit + 1));
  if (!bytes || bytes.length > limit) throw tooLarge(`This ${kind} is larger than ${limit / 1e6} MB.`);
  return bytes;
}

export function checkImage(bytes: Buffer): Preview {
  const { type = '', width, height } = measure(bytes) ?? {};
  const mediaType = IMAGE_TYPES[type];
  if (!mediaType || !width || !height) throw noPreview('This image is damaged.');
  if (width * height > MAX_PIXELS) throw tooLarge(`This image has more than ${MAX_PIXELS / 1e6} million pixels.`);
  return { type: mediaType, bytes };
}

function measure(bytes: Buffer) {
  try {
    return imageMeta(bytes);
  } catch {
    return undefined;
  }
}
