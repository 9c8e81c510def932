// What cards do beyond showing the home: what they fetch once shown, and what a tap sets off.
import type { HomeSnapshot } from '../../../link/home.ts';
import { type Config, isConfig, isTemplate } from '../../model/config.ts';
import { isGrave, sensitiveIn } from '../sensitive.ts';

const HERE = 'http://home.invalid';
const ACTION_KEY = /(?:^|_)(?:tap|hold)_action$/;
const PROSE_KEY = /^(?:title|name|heading|label)$/;
const SOURCE_KEY = /image|picture|url|src|source|poster|background/;
const ADDRESS = /\b(?:https?|wss?|rtsp):\/\/(?:\{\{[^{}]*\}\}|[^\s"'<>)])+/gi;
/** What a Markdown image, an HTML tag or a style loads. */
const LOADED = [
  /!\[(?:[^[\]]|\[[^[\]]*\])*\]\(\s*<?((?:\{\{[^{}]*\}\}|[^\s)>])+)/g,
  /\b(?:src|poster|background)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))/gi,
  /\burl\(\s*["']?([^"')]+)/gi,
];
const SOURCE_SET = /\bsrcset\s*=\s*["']?([^"'>]*)/gi;
/** An image may also take its address from a definition further down. */
const IMAGE_BY_NAME = /!\[[^\]]*\](?!\()/;
const DEFINITION = /^[\s>]*\[[^\]]+\]:\s*<?([^\s>]+)/gm;

/** Read as a browser reads it. An address that a template or an HTML escape begins may lead anywhere. */
function isOutside(address: string): boolean {
  if (/^\/?(?:\{[{%]|\[\[|\$\{)|^[^?]*&[#\w]+;/.test(address)) return true;
  const url = URL.parse(address, HERE);
  if (!url) return /^[\w+.-]+:/.test(address);
  return url.origin !== HERE && !/^(?:data:image\/|media-source:|mdi:)/.test(address);
}

const captured = (text: string, pattern: RegExp) =>
  [...text.matchAll(pattern)].map(([, ...groups]) => groups.find((each) => each !== undefined)?.trim() ?? '');

function addressesInText(text: string, key: string, isMarkdown: boolean): string[] {
  const patterns = [...LOADED, ...(IMAGE_BY_NAME.test(text) ? [DEFINITION] : [])];
  const choices = captured(text, SOURCE_SET).flatMap((set) => set.split(/[\s,]+/));
  const loaded = [...patterns.flatMap((pattern) => captured(text, pattern)), ...choices].filter(isOutside);
  // A link in Markdown is opened only by a tap, but a template may make an image of any address that it holds.
  if (PROSE_KEY.test(key) || (isMarkdown && !isTemplate(text))) return loaded;
  const isAddress = SOURCE_KEY.test(key) && /^\s*(?:[\w+.-]+:|[/\\]\s*[/\\])/.test(text) && isOutside(text.trim());
  return isAddress ? [text.trim()] : [...new Set([...loaded, ...(text.match(ADDRESS) ?? [])])];
}

/** The addresses outside Home Assistant that a browser would fetch on showing this. */
export function addressesIn(value: unknown, key = '', isMarkdown = false): string[] {
  if (typeof value === 'string') return addressesInText(value, key, isMarkdown);
  if (Array.isArray(value)) return value.flatMap((each) => addressesIn(each, key));
  if (!isConfig(value) || value.type === 'weblink' || ACTION_KEY.test(key)) return [];
  return Object.entries(value).flatMap(([name, inner]) =>
    addressesIn(inner, SOURCE_KEY.test(key) ? key : name, value.type === 'markdown' && name === 'content'),
  );
}

function* tapsIn(value: unknown): Generator<Config> {
  if (Array.isArray(value)) for (const each of value) yield* tapsIn(each);
  if (!isConfig(value)) return;
  // These rows and elements are an action in themselves.
  if (/^(?:call-service|perform-action|(?:service|action)-button)$/.test(String(value.type))) yield value;
  for (const [key, inner] of Object.entries(value)) {
    if (!ACTION_KEY.test(key) || !isConfig(inner)) yield* tapsIn(inner);
    else if (inner.action === 'toggle') yield { action: 'homeassistant.toggle', entity_id: value.entity };
    else yield inner;
  }
}

/** A button can bear any name, and every user can press it. An entity's own controls are no news. */
export const graveTapsIn = (config: unknown, snapshot: HomeSnapshot): string[] =>
  [...tapsIn(config)]
    .flatMap((tap) => sensitiveIn(tap, snapshot))
    .filter(isGrave)
    .map((sentence) => `When tapped: ${sentence}`);
