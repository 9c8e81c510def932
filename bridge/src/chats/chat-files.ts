import { cpSync, existsSync } from 'node:fs';
import { type FileHandle, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Item } from '../contract/items.ts';
import { notFound } from '../contract/refusal.ts';
import { openFile, unlessMissing } from '../files/confined.ts';
import type { Paths } from '../settings/paths.ts';
import type { Database } from '../store/database.ts';
import type { Workspaces } from '../workspaces/workspaces.ts';
import type { ChatRow, Chats } from './chats.ts';

interface Parts {
  db: Database;
  paths: Paths;
  chats: Chats;
  workspaces: Workspaces;
}

/** Finds the files that a transcript names. They stay where their turn worked, wherever the chat has moved since. */
export class ChatFiles {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  forget(chatId: string): Promise<void> {
    return rm(this.imagesOf(chatId), { recursive: true, force: true });
  }

  /** Holds the images of turns that could not write. */
  imagesOf(chatId: string): string {
    return join(this.#parts.paths.data, 'images', chatId);
  }

  copyImages(from: string, to: string): void {
    if (existsSync(this.imagesOf(from))) cpSync(this.imagesOf(from), this.imagesOf(to), { recursive: true });
  }

  /** Without a turn: the workspace's file, or else the latest attachment or image of that name. */
  async open(chatId: string, path: string, turnId?: string): Promise<FileHandle> {
    const { chats, workspaces } = this.#parts;
    const chat = chats.row(chatId);
    if (turnId) return this.#openOfTurn(chat, path, turnId);
    return openFile(workspaces.open(chat.folder), path).catch((error) => {
      unlessMissing(error);
      const sql = `SELECT turn_id FROM items WHERE chat_id = :chatId AND (kind = 'image' AND text = :path
        OR kind = 'user' AND :path IN (SELECT value FROM json_each(details, '$.attachments'))) ORDER BY position DESC`;
      const named = this.#parts.db.get<{ turn_id: string }>(sql, { chatId, path });
      if (!named) throw error;
      return this.#openOfTurn(chat, path, named.turn_id);
    });
  }

  /** Adds the workspace to each item whose turn worked in another than the chat's. */
  placed(chatId: string, items: Item[]): Item[] {
    const chat = this.#parts.chats.row(chatId);
    const turns = new Set(items.map(({ turn_id }) => turn_id));
    const folders = new Map([...turns].map((id) => [id, this.#foldersOf(chat, id)]));
    return items.map((item) => {
      const { likely, other } = folders.get(item.turn_id) ?? {};
      const folder = other && item.text.includes(other) ? other : likely;
      return folder && folder !== chat.folder ? { ...item, workspace: this.#parts.workspaces.pathOf(folder) } : item;
    });
  }

  async #openOfTurn(chat: ChatRow, path: string, turnId: string): Promise<FileHandle> {
    const { db, workspaces } = this.#parts;
    const { likely, other } = this.#foldersOf(chat, turnId);
    const sql = `SELECT 1 FROM items WHERE turn_id = :turnId AND kind = 'image' AND text = :path
      AND details ->> 'outside_workspace'`;
    if (db.get(sql, { turnId, path })) return openFile(this.imagesOf(chat.id), path);
    const file = other && (await openFile(workspaces.open(other), path).catch(unlessMissing));
    return file || openFile(workspaces.open(likely), path);
  }

  /** Version 0.1.0 did not record moves, so one of its turns may have worked in the `other`, the chat's own. */
  #foldersOf(chat: ChatRow, turnId: string): { likely: string; other: string | null } {
    const sql = 'SELECT folder FROM turns WHERE id = :turnId AND chat_id = :chatId';
    const turn = this.#parts.db.get<{ folder: string | null }>(sql, { turnId, chatId: chat.id });
    if (!turn) throw notFound('turn');
    return { likely: turn.folder || chat.folder, other: turn.folder === '' ? chat.own_folder : null };
  }
}
