import { hasCodexFolder } from '../codex/workspace-config.ts';
import type { Problem } from '../contract/common.ts';
import { Refusal } from '../contract/refusal.ts';
import { readText, unlessMissing } from '../files/confined.ts';

const CONFIG_IGNORED: Problem = {
  code: 'workspace_config_ignored',
  message: "This workspace's .codex folder was ignored, because a workspace may not change Codex's settings.",
};

/** Reads what a workspace may say to Codex, and lists what it says that is ignored. */
export async function readInstructions(workspace: string): Promise<{ text: string; ignored: Problem[] }> {
  const ignored: Problem[] = [];
  if (await hasCodexFolder(workspace)) ignored.push(CONFIG_IGNORED);

  try {
    const text = await readText(workspace, 'AGENTS.md').catch(unlessMissing);
    return { text: text?.replaceAll('\r\n', '\n').trim() ?? '', ignored };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    ignored.push({
      code: 'instructions_ignored',
      message: `The workspace's instructions were ignored. ${error.message}`,
    });
    return { text: '', ignored };
  }
}
