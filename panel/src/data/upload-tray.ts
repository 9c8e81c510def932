import type { Api } from './api.ts';
import type { Session } from './session.ts';
import { Store } from './store.ts';
import { FileUpload, type SavedUpload } from './upload.ts';

/** The uploads of one draft or one file browser. They go one at a time, and are remembered across a reload. */
export class UploadTray extends Store {
  uploads: FileUpload[] = [];
  readonly #api: Api;
  readonly #key: string;
  #last = Promise.resolve();

  constructor(api: Api, key: string) {
    super();
    this.#api = api;
    this.#key = key;
    const saved: SavedUpload[] = JSON.parse(localStorage.getItem(key) ?? '[]');
    this.set(saved.map((each) => new FileUpload(api, each)));
  }

  get allArrived(): boolean {
    return this.uploads.every(({ saved }) => saved.whole);
  }

  /** A file that was cut short carries on where it stopped. Resolves when the file is whole or has failed. */
  async add(file: File, chatId: string | undefined, subfolder = ''): Promise<FileUpload> {
    const { name, size, lastModified } = file;
    const earlier = this.uploads.find(
      ({ saved, problem }) =>
        problem &&
        saved.name === name &&
        saved.size === size &&
        saved.lastModified === lastModified &&
        saved.subfolder === subfolder,
    );
    const upload = earlier ?? new FileUpload(this.#api, { name, size, lastModified, subfolder });
    upload.problem = undefined;
    upload.saved.whole = false;
    this.set(earlier ? this.uploads : [...this.uploads, upload]);
    this.#last = this.#last.then(() => upload.send(file, chatId));
    await this.#last;
    return upload;
  }

  remove(...gone: FileUpload[]): void {
    this.set(this.uploads.filter((upload) => !gone.includes(upload)));
  }

  moveTo(other: UploadTray): void {
    other.set([...other.uploads, ...this.uploads]);
    this.set([]);
  }

  set(uploads: FileUpload[]): void {
    this.uploads = uploads;
    for (const upload of uploads) upload.changed = () => this.set(this.uploads);
    localStorage.removeItem(this.#key);
    try {
      if (uploads.length > 0) localStorage.setItem(this.#key, JSON.stringify(uploads.map(({ saved }) => saved)));
    } catch {
      // The storage is full. The uploads still last as long as the page.
    }
    this.notify();
  }
}

const trays = new Map<string, UploadTray>();

/** Kept outside the panel, which Home Assistant destroys when it is hidden, so that an upload carries on. */
export function trayOf({ api, hass }: Session, name: string): UploadTray {
  const key = `codex-bridge:uploads:${hass().user?.id}:${name}`;
  const tray = trays.get(key) ?? new UploadTray(api, key);
  trays.set(key, tray);
  return tray;
}
