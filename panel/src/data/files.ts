import type { Api } from './api.ts';
import { call, hex, urlOf } from './client.ts';
import type { FileEntry, Page, TextPreview } from './contract.ts';
import { download } from './download.ts';
import type { Hass } from './hass.ts';

/** A chat's file. With a turn, it is looked for where that turn worked. */
export interface FilePlace {
  chatId: string;
  path: string;
  turnId?: string | undefined;
}

const partsOf = ({ chatId, path, turnId }: FilePlace) => ({
  id: chatId,
  query: { path_hex: hex(path), turn_id: turnId },
});

export const fetchFileVersion = (api: Api, file: FilePlace) => call(api, 'GET chats/:id/file/version', partsOf(file));
export const downloadFile = (hass: Hass, file: FilePlace) => download(hass, 'GET chats/:id/file', partsOf(file));
export const downloadFolder = (hass: Hass, id: string, path: string) =>
  download(hass, 'GET chats/:id/zip', { id, query: { path_hex: hex(path) } });
export const moveFile = (api: Api, id: string, from: string, to: string) =>
  call(api, 'POST chats/:id/files/rename', { id, body: { from, to } });
export const deleteFile = (api: Api, id: string, path: string) =>
  call(api, 'DELETE chats/:id/file', { id, query: { path_hex: hex(path) } });

/** A picture or a PDF comes as it is, and anything else as text. */
export async function fetchPreview(api: Api, file: FilePlace): Promise<Blob | TextPreview> {
  const blob = await (await api.request(urlOf('GET chats/:id/preview', partsOf(file)), {})).blob();
  return blob.type.startsWith('image/') || blob.type === 'application/pdf' ? blob : JSON.parse(await blob.text());
}

/** The first `pages` pages, as one. */
export async function listFolder(api: Api, id: string, path: string, pages: number): Promise<Page<FileEntry>> {
  const items: FileEntry[] = [];
  let cursor: string | null = '0';
  for (let page = 0; page < pages && cursor; page++) {
    const next: Page<FileEntry> = await call(api, 'GET chats/:id/files', {
      id,
      query: { path_hex: hex(path), cursor },
    });
    items.push(...next.items);
    cursor = next.next_cursor;
  }
  return { items, next_cursor: cursor };
}
