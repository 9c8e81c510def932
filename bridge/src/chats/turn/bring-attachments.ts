import { openFile, unlessMissing } from '../../files/confined.ts';
import { addFile } from '../../files/write.ts';
import type { Quota } from '../../workspaces/quota.ts';
import type { Workspaces } from '../../workspaces/workspaces.ts';
import type { ChatFiles } from '../chat-files.ts';
import type { Chats } from '../chats.ts';
import type { Transcript } from '../transcript/transcript.ts';
import { attachmentsOf, type TurnRow, type Turns } from './turns.ts';

export interface BringParts {
  chats: Chats;
  chatFiles: ChatFiles;
  quota: Quota;
  transcript: Transcript;
  turns: Turns;
  workspaces: Workspaces;
}

/** Copies the files of a message that was written before its chat moved to where Codex works now. */
export async function bringAttachments(parts: BringParts, turn: TurnRow): Promise<void> {
  const { chats, chatFiles, quota, transcript, turns, workspaces } = parts;
  const workspace = workspaces.open(chats.row(turn.chat_id).folder);

  async function bring(path: string): Promise<string> {
    await using file = await chatFiles.open(turn.chat_id, path, turn.id);
    await using namesake = await openFile(workspace, path).catch(unlessMissing);
    const [{ dev, ino, size }, other] = [await file.stat(), await namesake?.stat()];
    // The chat has moved back.
    if (other?.dev === dev && other.ino === ino) return path;
    await quota.checkWorkspace(workspace, size);
    return await addFile(workspace, path, file.createReadStream());
  }

  turns.followChat(turn.id, await Array.fromAsync(attachmentsOf(transcript.promptOf(turn.id)), bring));
}
