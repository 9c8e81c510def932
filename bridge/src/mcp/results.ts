import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import type { ToolContent, ToolResult } from '../gate/tool.ts';
import { maskChunks, maskText } from '../secrets/known.ts';

const IMAGE_TYPE = /^image\/(png|jpeg|gif|webp)$/;
const LEFT_OUT = '[A picture, sound or file was left out.]';

function textOf(part: ContentBlock): string {
  if (part.type === 'text') return part.text;
  if (part.type === 'resource_link') return `Link to ${part.name}: ${part.uri}`;
  return part.type === 'resource' && 'text' in part.resource ? part.resource.text : LEFT_OUT;
}

/** Keeps only text, which the gate then scans, and pictures. Nothing else of the server's reaches Codex. */
export function relayedResult({ content, structuredContent, isError }: CallToolResult, secrets: string[]): ToolResult {
  const images: ToolContent[] = [];
  const texts: string[] = [];
  for (const part of content) {
    if (part.type === 'image' && IMAGE_TYPE.test(part.mimeType) && maskText(part.data, secrets) === part.data) {
      images.push({ type: 'image', data: part.data, mimeType: part.mimeType });
    } else {
      texts.push(textOf(part));
    }
  }
  const structured = structuredContent === undefined ? '' : JSON.stringify(structuredContent);
  if (structured && !texts.some((text) => isSameJson(text, structured))) texts.push(structured);
  const text = maskChunks(texts, secrets).join('\n').toWellFormed();
  return { content: text ? [{ type: 'text', text }, ...images] : images, isError: isError ?? false };
}

/** Most servers send their structured result as text too. */
function isSameJson(text: string, json: string): boolean {
  try {
    return JSON.stringify(JSON.parse(text)) === json;
  } catch {
    return false;
  }
}
