import { t } from '../strings/index.ts';
import { type Api, problemOf } from './api.ts';
import { call } from './client.ts';
import type { Problem } from './contract.ts';

/** Half of nginx's default limit on a request's body. */
const CHUNK_BYTES = 512 * 1024;
const RETRY_MS = 2000;
/** Five minutes, which outlasts a restart of Home Assistant. */
const MAX_RETRIES = 150;
const FAILURES = {
  'files.pick_again': 'upload_incomplete',
  'files.expired': 'not_found',
  'files.unreadable': 'file_unreadable',
} as const;
const PASSING = ['network', 'http_error', 'bridge_unreachable', 'offset_mismatch', 'rate_limited'];

/** What is remembered across a reload. With the first three and its subfolder, a file is known again. */
export type SavedUpload = Pick<File, 'name' | 'size' | 'lastModified'> & {
  subfolder?: string;
  id?: string;
  whole?: boolean;
};

/** One file on its way to the Bridge. */
export class FileUpload {
  readonly saved: SavedUpload;
  /** Missing after a reload. */
  file: File | undefined;
  offset = 0;
  reconnecting = false;
  problem: Problem | undefined;
  /** Set by the tray that holds it. */
  changed = () => {};
  readonly #api: Api;
  #cancelled = false;

  constructor(api: Api, saved: SavedUpload) {
    this.#api = api;
    this.saved = saved;
    if (!saved.whole) this.fail('files.pick_again');
  }

  /** Sends what the Bridge lacks, and ends either whole or with a problem. */
  async send(file: File, chatId: string | undefined): Promise<void> {
    this.file = file;
    for (let retries = 0; !this.saved.whole && !this.#cancelled; retries++) {
      const before = this.offset;
      const problem = await this.#sendRest(file, chatId).catch(problemOf);
      if (this.offset > before) retries = 0;
      if (!problem) break;
      if (problem.code === 'not_found' && this.saved.id) delete this.saved.id;
      else if (PASSING.includes(problem.code) && retries < MAX_RETRIES) await this.#pause();
      else this.problem = problem;
      if (this.problem) break;
    }
    this.changed();
  }

  /** Puts the file, once whole, into a chat's workspace, and gives its path. Asking again makes no second copy. */
  async place(chatId: string, folder = ''): Promise<string> {
    try {
      const body = { upload_id: this.saved.id as string, folder };
      return (await call(this.#api, 'POST chats/:id/files', { id: chatId, body })).path;
    } catch (error) {
      if (problemOf(error).code === 'not_found') this.fail('files.expired');
      this.changed();
      throw error;
    }
  }

  cancel(): void {
    this.#cancelled = true;
    // If this is lost, the Bridge drops the upload within a day.
    if (this.saved.id) call(this.#api, 'DELETE uploads/:id', { id: this.saved.id }).catch(() => {});
  }

  fail(why: keyof typeof FAILURES): void {
    this.saved.whole = false;
    this.problem = { code: FAILURES[why], message: t(why) };
  }

  async #sendRest(file: File, chat_id: string | undefined): Promise<undefined> {
    const { saved } = this;
    let upload = await (saved.id
      ? call(this.#api, 'GET uploads/:id', { id: saved.id })
      : call(this.#api, 'POST uploads', { body: { name: file.name, size: file.size, chat_id } }));
    saved.id = upload.id;
    this.reconnecting = false;
    do {
      if (this.#cancelled) return void this.cancel();
      const { id, offset } = upload;
      this.offset = offset;
      this.changed();
      // Read apart from sending, or a dropped folder would look like a lost connection.
      const chunk = await file
        .slice(offset, offset + CHUNK_BYTES)
        .arrayBuffer()
        .catch(() => null);
      if (!chunk) return void this.fail('files.unreadable');
      if (chunk.byteLength > 0)
        upload = await call(this.#api, 'PUT uploads/:id', { id, query: { offset }, body: chunk });
    } while (upload.offset < upload.size);
    saved.whole = true;
  }

  async #pause(): Promise<void> {
    this.reconnecting = true;
    this.changed();
    await new Promise((resume) => setTimeout(resume, RETRY_MS));
  }
}
