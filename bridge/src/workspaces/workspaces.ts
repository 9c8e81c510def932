import { randomBytes } from 'node:crypto';
import { lstatSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../contract/refusal.ts';
import { unlessMissing } from '../files/confined.ts';
import { removeEntry } from '../files/write.ts';
import type { Paths } from '../settings/paths.ts';

const FOLDER_NAME = /^[a-z0-9][a-z0-9-]*$/;

/** Workspaces are direct children of one root, so none can lie inside another. Only the folder's name is stored. */
export class Workspaces {
  readonly #paths: Paths;

  constructor(paths: Paths) {
    this.#paths = paths;
  }

  /** Makes a new folder, named so that a person can recognise it, and returns that name. */
  create(label: string): string {
    const words = label
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .slice(0, 40)
      .match(/[a-z0-9]+/g);
    const folder = [...(words ?? []), randomBytes(5).toString('hex')].join('-');
    mkdirSync(this.pathOf(folder));
    return folder;
  }

  pathOf(folder: string): string {
    return join(this.#paths.workspaces, folder);
  }

  /** Gives the path for use, after checking the stored name and what is on disk. A deleted folder is made again. */
  open(folder: string): string {
    const path = this.pathOf(folder);
    if (!FOLDER_NAME.test(folder) || lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === false) {
      throw new Refusal(409, 'workspace_invalid', `${path} is not a plain folder, so it cannot be a workspace.`);
    }
    mkdirSync(path, { recursive: true });
    return path;
  }

  remove(folder: string): Promise<void> {
    return removeEntry(this.#paths.workspaces, folder).catch(unlessMissing);
  }

  removeScratch(chatId: string): Promise<void> {
    return removeEntry(this.#paths.scratch, chatId).catch(unlessMissing);
  }

  /** A chat's private home and temporary folder. */
  scratchOf(chatId: string): string {
    const path = join(this.#paths.scratch, chatId);
    mkdirSync(path, { recursive: true });
    return path;
  }
}
