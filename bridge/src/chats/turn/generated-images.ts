import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import type { Problem } from '../../contract/common.ts';
import type { ItemContent } from '../../contract/items.ts';
import { problemOf } from '../../contract/refusal.ts';
import { privateFolder } from '../../files/private.ts';
import { addFile } from '../../files/write.ts';
import type { TurnContext } from '../../gate/turn-context.ts';
import type { Quota } from '../../workspaces/quota.ts';
import type { Workspaces } from '../../workspaces/workspaces.ts';
import type { ChatFiles } from '../chat-files.ts';

const NO_FILE = 'The image could not be saved as a file, so the person cannot see it.';

export interface ImageParts {
  quota: Quota;
  workspaces: Workspaces;
  chatFiles: ChatFiles;
}

type Place = Pick<TurnContext, 'chatId' | 'workspace' | 'mode' | 'signal'>;

interface Outlet {
  saved(content: ItemContent): void;
  failed(problem: Problem): void;
}

/** Saves the images that one turn makes: in its workspace, or with its chat if the turn may not write. */
export class GeneratedImages {
  readonly #context: Place;
  readonly #parts: ImageParts;
  readonly #fail: (error: unknown) => void;
  readonly #news = new Map<string, PromiseWithResolvers<string>>();
  #saving = Promise.resolve();

  /** `fail` hears of an outcome that could not be recorded. */
  constructor(context: Place, parts: ImageParts, fail: (error: unknown) => void) {
    this.#context = context;
    this.#parts = parts;
    this.#fail = fail;
    context.signal.addEventListener('abort', () => {
      for (const callId of this.#news.keys()) this.ended(callId);
    });
  }

  /** Settles once every image so far is saved or has failed. */
  get settled(): Promise<void> {
    return this.#saving;
  }

  /** Tells the model where a call's image is. The hook that asks may come before the image itself. */
  newsOf(callId: string): Promise<string> {
    if (this.#context.signal.aborted) this.ended(callId);
    return this.#newsFor(callId).promise;
  }

  /** The call is over, so an image that is not saved by now never will be. */
  ended(callId: string): void {
    this.#newsFor(callId).resolve(NO_FILE);
  }

  save(callId: string, bytes: Buffer, { saved, failed }: Outlet): void {
    this.#saving = this.#saving
      .then(() => this.#write(bytes))
      .then(
        ({ path, content }) => {
          this.#newsFor(callId).resolve(`The image is saved as ${path} and is already shown to the person.`);
          saved(content);
        },
        (error) => failed({ code: 'image_not_saved', message: `The image was not saved. ${problemOf(error).message}` }),
      )
      .catch(this.#fail);
  }

  #newsFor(callId: string): PromiseWithResolvers<string> {
    const news = this.#news.get(callId) ?? Promise.withResolvers<string>();
    this.#news.set(callId, news);
    return news;
  }

  /** `path` is where commands find it. */
  async #write(bytes: Buffer): Promise<{ path: string; content: ItemContent }> {
    const { quota, workspaces, chatFiles } = this.#parts;
    const { mode, workspace, chatId } = this.#context;
    const root = mode === 'read' ? privateFolder(chatFiles.imagesOf(chatId)) : workspace;
    await quota.checkWorkspace(root, bytes.length);
    if (mode !== 'read') {
      const text = await addFile(root, 'images/image.png', bytes);
      return { path: join(root, text), content: { kind: 'image', text } };
    }
    // Commands cannot reach the data folder, and what they can reach is disposable, so each side has a copy.
    const name = `image-${randomBytes(4).toString('hex')}.png`;
    const scratch = workspaces.scratchOf(chatId);
    const path = join(scratch, await addFile(scratch, name, bytes));
    return { path, content: { kind: 'image', text: await addFile(root, name, bytes), outside_workspace: true } };
  }
}
