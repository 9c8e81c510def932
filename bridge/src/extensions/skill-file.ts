import type { Document as Heading } from 'yaml';

const FRONT_MATTER = /^---[ \t]*\r?\n(.*?)\r?\n---[ \t]*(?:\r?\n){0,2}/s;
const MAX_FRONT_MATTER = 32_000;

/** Splits a SKILL.md. If its heading cannot be understood, all of it is the body, so that an edit loses nothing. */
export async function parseSkill(text: string) {
  const { Document, isMap, parseDocument } = (await import('yaml')).default;
  const [whole = '', yaml = ''] = FRONT_MATTER.exec(text.slice(0, MAX_FRONT_MATTER)) ?? [];
  const parsed = parseDocument(yaml);
  const understood = parsed.errors.length === 0 && isMap(parsed.contents);
  const heading: Heading = understood ? parsed : new Document({});
  const field = (key: string) => {
    const value = heading.get(key);
    return typeof value === 'string' ? value : '';
  };
  const body = understood ? text.slice(whole.length) : text;
  return { heading, name: field('name'), description: field('description'), body };
}

/** Keeps the name, other fields and comments of the `present` file. */
export async function writeSkill(skill: Record<'name' | 'description' | 'body', string>, present = '') {
  const { heading, name } = await parseSkill(present);
  if (!name) heading.set('name', skill.name);
  heading.set('description', skill.description.replace(/\s+/g, ' '));
  return `---\n${heading.toString({ lineWidth: 0 })}---\n\n${skill.body}`;
}
