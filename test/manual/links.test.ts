import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { marked, type Token } from 'marked';
import { expect, test } from 'vitest';
import { filesLike, found, ROOT, read } from './pages.ts';

const PAGES = filesLike('README.md', 'SECURITY.md', 'docs/**/*.md', '*_app/DOCS.md');
const exists = (path: string) => existsSync(join(ROOT, path));

function tokensOf(page: string): Token[] {
  const tokens: Token[] = [];
  marked.walkTokens(marked.lexer(read(page)), (token) => void tokens.push(token));
  return tokens;
}

/** As GitHub makes them. */
const anchorOf = (heading: string) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');
const anchorsOf = (page: string) => tokensOf(page).flatMap((t) => (t.type === 'heading' ? [anchorOf(t.text)] : []));

const linksOf = (page: string) =>
  tokensOf(page).flatMap((token) => {
    if ((token.type !== 'link' && token.type !== 'image') || URL.canParse(token.href)) return [];
    const [path, anchor] = token.href.split('#');
    return [{ target: path ? join(dirname(page), path) : page, anchor }];
  });

test.each(PAGES)('the links and anchors of %s lead somewhere', (page) => {
  const broken = linksOf(page).filter(
    ({ target, anchor }) => !exists(target) || (anchor && !anchorsOf(target).includes(anchor)),
  );
  expect(broken).toEqual([]);
});

test.each(PAGES)('the tests and source files that %s names exist', (page) => {
  const paths = found(
    read(page),
    /`((?:test|bridge|panel|script|integration\/tests)(?:\/[\w.-]+)+|integration\/tests)`/g,
  );
  expect(paths.filter((path) => !exists(path))).toEqual([]);
});

test('each boundary names a test', () => {
  const rows = found(read('SECURITY.md'), /^\|.*\|([^|]*)\|$/gm).slice(2);
  expect(rows.length).toBeGreaterThan(20);
  for (const tests of rows) expect(tests).toMatch(/`[^`]*test[^`]*`/);
});

test('the README leads to every page', () => {
  const linked = ['README.md', ...linksOf('README.md').map(({ target }) => target)];
  expect(PAGES.filter((page) => !linked.includes(page))).toEqual([]);
});

test('the pages that the product names exist', () => {
  const search = ['grep', '-ohE', 'docs/[A-Za-z/-]+\\.md', '--', ':!test', ':!*.test.ts'];
  const named = execFileSync('git', search, { cwd: ROOT, encoding: 'utf8' }).trim().split('\n');
  expect(named.filter((page) => !exists(page))).toEqual([]);
});
