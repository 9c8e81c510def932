import { t } from '../../../strings/index.ts';

const TEMPLATE = /\{\{[^{]*?\}\}|\{%[^{]*?%\}/g;
const PLAIN_TAG =
  /<(?:\/?(?:b|i|u|s|p|br|hr|em|strong|small|sub|sup|center|h[1-6]|ul|ol|li|table|tr|th|td|ha-icon|ha-alert) ?\/?|ha-icon icon="mdi:[\w-]+"|ha-alert alert-type="\w+")>/;
const TAG_START = new RegExp(`(${PLAIN_TAG.source})|<`, 'g');
const PICTURE = /!\[[^[\]]*\]\(([^()\s]*)[^()]*\)/g;

export const hasTemplate = (text: string) => /\{[{%]/.test(text);

/** Markdown fetches only through `![` or a tag, and neither is left but for tags that take no address. */
export function safeMarkdown(text: string): string {
  return text
    .replace(PICTURE, (_, address: string) => `*${t('view_preview.picture', { address })}*`)
    .replace(/!(?=\[)/g, '&#33;')
    .replace(TAG_START, (_, plain?: string) => plain ?? '&lt;')
    .replace(
      TEMPLATE,
      (template) => `<code>${template.replace(/[_*|]/g, (mark) => `&#${mark.charCodeAt(0)};`)}</code>`,
    );
}
