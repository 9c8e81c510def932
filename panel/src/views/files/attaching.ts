import { mdiPaperclip } from '@mdi/js';
import { html, type LitElement } from 'lit';
import { problemCallout } from '../../components/callout.ts';
import { watch } from '../../components/element.ts';
import { lazy } from '../../components/lazy.ts';
import type { Problem } from '../../data/contract.ts';
import type { Session } from '../../data/session.ts';
import { trayOf, type UploadTray } from '../../data/upload-tray.ts';
import { t } from '../../strings/index.ts';
import { acceptFiles, pickerButton } from './intake.ts';

const MAX_ATTACHMENTS = 20;

const list = lazy(
  () => import('./attachments.ts'),
  (tray: UploadTray, retry: (file: File) => void) =>
    html`<cb-attachments .tray=${tray} .retry=${retry} label=${t('files.attachments')}></cb-attachments>`,
);

type Host = LitElement & { session: Session; chatId: string | undefined };

/** Gives the composer its attachments. They upload at once, and enter the workspace when the message is sent. */
export class Attaching {
  readonly #host: Host;
  #problem: Problem | undefined;

  constructor(host: Host) {
    this.#host = host;
    watch(host, () => [this.tray]);
    let connection: AbortController;
    host.addController({
      hostConnected: () => {
        connection = new AbortController();
        const screen = (host.getRootNode() as ShadowRoot).host as HTMLElement;
        acceptFiles(screen, (files) => this.#take(files), connection.signal);
      },
      hostDisconnected: () => connection.abort(),
    });
  }

  get tray(): UploadTray {
    return trayOf(this.#host.session, this.#host.chatId ?? 'new');
  }

  button() {
    return pickerButton(mdiPaperclip, t('files.attach'), (files) => this.#take(files));
  }

  list() {
    const { tray } = this;
    if (tray.uploads.length === 0) return problemCallout(this.#problem);
    return html`${list(tray, (file) => tray.add(file, this.#host.chatId))}${problemCallout(this.#problem)}`;
  }

  /** Call it when Send is pressed. The result sends with those files, which stay attached if that fails. */
  take() {
    const source = this.tray;
    const { uploads } = source;
    this.#problem = undefined;
    return async (chatId: string, send: (files: { attachments?: string[] }) => Promise<unknown>) => {
      const tray = trayOf(this.#host.session, chatId);
      if (tray !== source) source.moveTo(tray);
      const attachments = [];
      for (const upload of uploads) attachments.push(await upload.place(chatId));
      await send(uploads.length > 0 ? { attachments } : {});
      tray.remove(...uploads);
    };
  }

  #take(files: File[]): void {
    const tooMany = this.tray.uploads.filter(({ problem }) => !problem).length + files.length > MAX_ATTACHMENTS;
    const message = t('files.too_many', { count: MAX_ATTACHMENTS });
    this.#problem = tooMany ? { code: 'too_many', message } : undefined;
    if (!tooMany) for (const file of files) this.tray.add(file, this.#host.chatId);
    this.#host.requestUpdate();
  }
}
