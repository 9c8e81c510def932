import { textQuery } from './text-query.ts';

/** A chat's file. With a turn, it is looked for where that turn worked. */
export interface FilePlace {
  chatId: string;
  path: string;
  turnId?: string | undefined;
}

export const fileRoute = (name: 'preview' | 'file' | 'file/version', { chatId, path, turnId }: FilePlace) =>
  `chats/${chatId}/${name}?${textQuery('path', path)}${turnId ? `&turn_id=${turnId}` : ''}`;
