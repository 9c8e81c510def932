// What `home_config` gives of whole configuration files.
import type { Home } from '../../link/home.ts';
import { matcher } from '../read/words.ts';
import { compact, MAX_RESULT_CHARS, pageOf } from '../results.ts';

const PAGE_CHARS = MAX_RESULT_CHARS * 0.75;

/** As people and models write a path in Home Assistant's folder. */
export const withinFolder = (path: string) => path.replace(/^(?:\.\/|\/config\/|\/homeassistant\/)/, '');

/** Ends with a whole line, so that no mask is cut in two. */
function textPage(text: string, offset: number) {
  const lineEnd = text.lastIndexOf('\n', offset + PAGE_CHARS) + 1;
  const end = offset + PAGE_CHARS < text.length && lineEnd > offset ? lineEnd : offset + PAGE_CHARS;
  const rest = `Only part of the file. Repeat with offset ${end} for the rest, or find lines with query. Edit it with replace.`;
  return { text: text.slice(offset, end), ...(end < text.length && { cut: rest }) };
}

function linesWith(text: string, query: string) {
  const matches = matcher(query);
  return [...text.matchAll(/^.*\n/gm)].flatMap(({ 0: line, index }, at) =>
    matches(line) ? { line: at + 1, offset: index, text: line.trimEnd().slice(0, 300) } : [],
  );
}

export async function configFiles(home: Home, id: string | undefined, query: string | undefined, offset: number) {
  if (id === undefined) {
    const matches = matcher(query ?? '');
    const rows = (await home.operation('files_list', {})).filter(({ path }) => !query || matches(path));
    return pageOf(rows, { offset, show: ({ path, bytes }) => ({ id: path, bytes }) });
  }
  const { text, problem } = await home.operation('files_read', { path: withinFolder(id) });
  return {
    id,
    ...compact({ problem }),
    ...(query ? pageOf(linesWith(text, query), { offset }) : textPage(text, offset)),
  };
}
