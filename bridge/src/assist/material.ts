// What the model is given of a request.
import type { AssistRequest } from '../contract/assist.ts';
import { Refusal } from '../contract/refusal.ts';
import { scanLongText } from '../gate/scan/rules.ts';
import { decodeText } from '../text/decode.ts';
import { imageKindOf } from '../workspaces/attachments.ts';

const HISTORY = { messages: 20, characters: 4000 };
const MAX_ATTACHED_TEXT = 200_000;

const SPOKEN =
  'Your answer may be read aloud. Answer in one or two short sentences of plain text, with no Markdown, ' +
  'in the language that the person uses. Say that something is done only after a tool has confirmed it. ' +
  'You have no shell and no files. If no tool can do what is asked, say so.';
const UNATTENDED = 'Nobody is there to answer a question. Give only the result. You have no shell and no files.';
const PAINT = 'Generate exactly one image with the image generation tool.';

export async function instructionsOf({ source, instructions, language, image }: AssistRequest): Promise<string> {
  // They hold the names of devices, and whatever an automation has added.
  const { verdict, reasons } = await scanLongText(instructions);
  if (verdict === 'block') {
    const message = `Codex was not asked, because its instructions or a device's name look unsafe. ${reasons.join(' ')}`;
    throw new Refusal(403, 'instructions_blocked', message);
  }
  const manner = source === 'assist' ? SPOKEN : UNATTENDED;
  const fallback = language && `If the language is unclear, use the one tagged ${JSON.stringify(language)}.`;
  return [manner, fallback, image && PAINT, instructions].filter(Boolean).join('\n\n');
}

/** Home Assistant remembers blocked messages too, and those that another agent answered, so all are scanned. */
export async function historyOf({ history }: AssistRequest): Promise<AssistRequest['history']> {
  const recent = history
    .slice(-HISTORY.messages)
    .map(({ role, text }) => ({ role, text: text.slice(0, HISTORY.characters) }));
  const scans = await Promise.all(recent.map(({ text }) => scanLongText(text)));
  return recent.filter((_, at) => scans[at]?.verdict === 'allow');
}

/** With no workspace to hold a file, a picture goes in as one and a text file becomes part of the prompt. */
export async function promptOf({ text, attachments }: AssistRequest): Promise<{ prompt: string; images: string[] }> {
  const images: string[] = [];
  let attached = '';
  for (const { name, base64 } of attachments) {
    const bytes = Buffer.from(base64, 'base64');
    const kind = imageKindOf(bytes);
    if (kind) {
      images.push(`data:image/${kind === 'jpg' ? 'jpeg' : kind};base64,${base64}`);
      continue;
    }
    const content = await decodeText(bytes);
    if (content === undefined || content.startsWith('%PDF-')) {
      const message = `Codex cannot read ${name}. Attach a PNG, JPEG, GIF or WebP picture, or a text file.`;
      throw new Refusal(415, 'unsupported_attachment', message);
    }
    attached += `\n\nThe attached file ${JSON.stringify(name)} holds:\n\n${content}`;
    if (attached.length > MAX_ATTACHED_TEXT) {
      throw new Refusal(413, 'too_large', 'Attached text can be 200,000 characters at most.');
    }
  }
  return { prompt: text + attached, images };
}
