import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Chat, NewChat } from '../../bridge/src/contract/chats.ts';
import { checkLedger, checkRest, folderOf } from './checks.ts';
import { Client } from './client.ts';
import type { Dice } from './dice.ts';
import { saveInEditor } from './editor.ts';
import { undoFiles } from './file-undo.ts';
import { KINDS } from './kinds.ts';
import { CUES, cues, insist, Ledger } from './ledger.ts';
import { eventually } from './patience.ts';
import { changeHome, consent, type Person, schedule, talk, talkAndRun, upload } from './people.ts';
import type { Rig } from './rig.ts';

const CUE_WAIT_MS = 1500;

const ROLES: { mode: NewChat['mode']; work(person: Person): Promise<void> }[] = [
  { mode: 'auto', work: talkAndRun },
  { mode: 'ask', work: (person) => consent(person, person.dice.pick(['asked_command', 'action'])) },
  { mode: 'auto', work: changeHome },
  { mode: 'auto', work: upload },
  { mode: 'auto', work: schedule },
  { mode: 'auto', work: undoFiles },
  { mode: 'auto', work: saveInEditor },
];

async function strikeAll(rig: Rig, dice: Dice, faults: string[], struck: string[]): Promise<void> {
  const lasting: Promise<unknown>[] = [];
  const lastIfAlone = (name: string) => Number(KINDS[name]?.alone ?? 0);
  for (const [index, name] of faults.toSorted((a, b) => lastIfAlone(a) - lastIfAlone(b)).entries()) {
    const kind = KINDS[name];
    if (kind?.alone) await Promise.all(lasting);
    const [cue, delay] = [dice.pick(CUES), dice.below(dice.pick([5, 50, 400]))];
    const cued = await once(cues, cue, { signal: AbortSignal.timeout(CUE_WAIT_MS) }).catch(() => false);
    await sleep(delay);
    struck.push(cued ? `${name}, ${delay} ms after the cue "${cue}"` : name);
    const fault = Promise.resolve(kind?.strike(rig, dice.for(index)));
    // It is awaited below.
    fault.catch(() => {});
    lasting.push(fault);
  }
  await Promise.all(lasting);
}

async function recovered(client: Client): Promise<void> {
  const is = async (path: string, field: string, value: unknown) => (await client.get(path))[field] === value;
  await eventually('recovery', 'Codex to be ready', () => is('/v1/health', 'status', 'ready'));
  await eventually('recovery', 'the sign-in', () => is('/v1/account', 'status', 'signed_in'));
  await eventually('recovery', 'the link', () => is('/v1/home', 'connected', true));
}

/** Seven people work in new chats while the faults strike. `struck` gets each as it does. */
export async function playRound(rig: Rig, dice: Dice, faults: string[], struck: string[]): Promise<Ledger> {
  const ledger = new Ledger();
  const direct = new Client(rig, 'bridge');
  await recovered(direct);
  rig.books.ledger = ledger;
  let faulty = true;
  const cast = await Promise.all(
    ROLES.map(async ({ mode, work }, index) => {
      const own = dice.for(`person ${index}`);
      const chat: Chat = await rig.bridge.newChat({ mode, model: own.pick(['gpt-5.5', null]) });
      ledger.chats.push(chat);
      const client = new Client(rig, own.pick(['home', 'bridge']));
      const [{ provider, ha }, workspace] = [rig, folderOf(rig, chat)];
      return { work, person: { client, chat, workspace, ha, ledger, dice: own, provider, isFaulty: () => faulty } };
    }),
  );
  const working = cast.map(async ({ work, person }) => {
    while (faulty) await work(person);
  });
  // A proposal takes longer than faults leave it, so they begin once one is being applied or undone.
  const striking = once(cues, dice.pick(['change', 'change', 'home_undo'] as const))
    .then(() => sleep(dice.below(300)))
    .then(() => strikeAll(rig, dice.for('faults'), faults, struck))
    .finally(() => {
      faulty = false;
    });
  await Promise.all([...working, striking]);

  await recovered(direct);
  await Promise.all(
    cast.map(async ({ person }) => {
      if (!ledger.tasks.some(({ chat }) => chat === person.chat)) return;
      const turn = await talk({ ...person, client: new Client(rig, 'home') });
      insist(turn.status === 'completed', 'recovery', 'A chat cannot go on after the faults', turn);
    }),
  );
  await checkRest(rig, ledger);
  await checkLedger(rig, ledger);
  rig.model.requests.length = 0;
  return ledger;
}
