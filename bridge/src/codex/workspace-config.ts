import { listNames, unlessMissing } from '../files/confined.ts';

/** A link counts. An empty folder does not: Codex's sandbox leaves one as a placeholder while a command runs. */
export function hasCodexFolder(workspace: string): Promise<boolean> {
  return listNames(workspace, '.codex')
    .catch(unlessMissing)
    .then(
      (names) => !!names?.length,
      () => true,
    );
}
