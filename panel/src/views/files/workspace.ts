import type { FileEntry, Page } from '../../data/contract.ts';
import { download } from '../../data/download.ts';
import type { Session } from '../../data/session.ts';
import { textQuery } from '../../data/text-query.ts';

export const folderOf = (path: string) => path.slice(0, Math.max(path.lastIndexOf('/'), 0));
export const nameOf = (path: string) => path.slice(path.lastIndexOf('/') + 1);

/** The calls on one chat's files. */
export function workspaceOf({ api, hass }: Session, chatId: string) {
  const route = (name: string, path: string) => `chats/${chatId}/${name}?${textQuery('path', path)}`;
  return {
    async list(path: string, pages: number): Promise<Page<FileEntry>> {
      const items: FileEntry[] = [];
      let cursor: string | null = '0';
      for (let page = 0; page < pages && cursor; page++) {
        const next: Page<FileEntry> = await api.get(`${route('files', path)}&cursor=${cursor}`);
        items.push(...next.items);
        cursor = next.next_cursor;
      }
      return { items, next_cursor: cursor };
    },
    async download(path: string, type: FileEntry['type']): Promise<void> {
      await download(hass(), route(type === 'folder' ? 'zip' : 'file', path));
    },
    rename: (from: string, name: string) =>
      api.send('POST', `chats/${chatId}/files/rename`, { from, to: from.slice(0, -nameOf(from).length) + name }),
    remove: (path: string) => api.send('DELETE', route('file', path)),
  };
}
