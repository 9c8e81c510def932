import type { Problem } from '../contract/common.ts';
import { problemOf, Refusal } from '../contract/refusal.ts';
import { addFile } from '../files/write.ts';
import type { TurnContext } from '../gate/turn-context.ts';
import type { Quota } from '../workspaces/quota.ts';

interface Outlet {
  saved(path: string): void;
  failed(problem: Problem): void;
}

/** Copies the images that one turn makes into its workspace. Codex's own copy lies in its private home. */
export class GeneratedImages {
  readonly #context: TurnContext;
  readonly #quota: Quota;
  readonly #fail: (error: unknown) => void;
  #saving = Promise.resolve();

  /** `fail` hears of an outcome that could not be recorded. */
  constructor(context: TurnContext, quota: Quota, fail: (error: unknown) => void) {
    this.#context = context;
    this.#quota = quota;
    this.#fail = fail;
  }

  /** Settles once every image so far is saved or has failed. */
  get settled(): Promise<void> {
    return this.#saving;
  }

  save(bytes: Buffer, { saved, failed }: Outlet): void {
    this.#saving = this.#saving
      .then(() => this.#write(bytes))
      .then(saved, (error) =>
        failed({ code: 'image_not_saved', message: `The image was not saved. ${problemOf(error).message}` }),
      )
      .catch(this.#fail);
  }

  async #write(bytes: Buffer): Promise<string> {
    const { mode, workspace } = this.#context;
    if (mode === 'read') throw new Refusal(409, 'read_only', 'This chat may not change files. Choose another mode.');
    await this.#quota.checkWorkspace(workspace, bytes.length);
    return addFile(workspace, 'images/image.png', bytes);
  }
}
