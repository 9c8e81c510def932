// A turn changes files, and a person undoes and redoes that, with an edit of their own in between.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Direction, Reversal } from '../../bridge/src/contract/changes.ts';
import { cues, insist } from './ledger.ts';
import { eventually } from './patience.ts';
import { follow, GLANCE_MS, type Person, send } from './people.ts';
import { DRAFTS } from './provider.ts';

/** Each file's text, by name. */
export function textsIn(folder: string): Map<string, string> {
  const names = existsSync(folder) ? readdirSync(folder).sort() : [];
  return new Map(names.map((name) => [name, readFileSync(join(folder, name), 'utf8')]));
}

/** Asks until an answer says that it is done, as the panel's person would. Gives the files that were left out. */
function reverse({ client }: Person, turnId: string, direction: Direction): Promise<string[]> {
  const path = `/v1/turns/${turnId}/${direction}`;
  return eventually('recovery', `the ${direction} of turn ${turnId} to be done`, async () => {
    await sleep(GLANCE_MS);
    const { hash, files } = await client.get<Reversal>(path);
    const left = files.filter(({ outcome }) => outcome === 'edited' || outcome === 'not_kept');
    if (left.length === files.length) return left.map(({ path }) => basename(path));
    cues.emit('undo');
    const { status } = await client.ask('POST', path, { hash, keep_later_edits: true });
    return status === 200 && left.map(({ path }) => basename(path));
  });
}

/** False if the disk was too full even to begin. */
function writeByHand(file: string, text: string): boolean {
  try {
    // In place, since emptying it first would give its room away.
    writeFileSync(file, text, { flag: 'r+' });
    return true;
  } catch {
    return false;
  }
}

export async function undoFiles(person: Person): Promise<void> {
  const { client, dice, ledger, chat, workspace } = person;
  const folder = join(workspace, DRAFTS);
  const before = textsIn(folder);
  const task = await send(person, 'files');
  const { id } = await follow(person, task);
  const after = textsIn(folder);
  ledger.drafts.set(folder, after);
  // A full disk may have cost the turn its checkpoint.
  const { items } = await client.get<{ items: { turn_id: string }[] }>(`/v1/chats/${chat.id}/changes`);
  if (!items.some(({ turn_id }) => turn_id === id)) return;

  let own: string | undefined;
  for (const direction of ['undo', 'redo', 'undo'].slice(0, 1 + dice.below(3)) as Direction[]) {
    const [name] = dice.shuffled([...textsIn(folder).keys()]);
    if (!own && name && dice.below(2) && writeByHand(join(folder, name), `By hand after ${task.name}`)) own = name;
    const was = textsIn(folder);
    const left = await reverse(person, id, direction);
    const [now, goal] = [textsIn(folder), direction === 'undo' ? before : after];
    for (const name of new Set([...was.keys(), ...goal.keys(), ...now.keys()])) {
      const allowed = name === own ? [was] : left.includes(name) ? [was, goal] : [goal];
      const isRight = allowed.some((texts) => texts.get(name) === now.get(name));
      insist(isRight, 'lost', `After the ${direction} of ${task.name}, ${name} is wrong`, [[...was], [...now], left]);
    }
    ledger.drafts.set(folder, now);
    ledger.reversals.push(left.every((name) => name === own) ? direction : `${direction}, short of copies,`);
  }
}
