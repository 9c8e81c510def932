import { hash } from 'node:crypto';
import type { ChatGptAccount } from '../account/account.ts';
import type { Budget } from '../account/budget.ts';
import type { Models } from '../account/models.ts';
import type { ProviderTools } from '../account/provider-tools.ts';
import type { Audit } from '../audit/audit.ts';
import type { Watchdog } from '../codex/runaway/watchdog.ts';
import type { Thread, TurnEnd, TurnObserver } from '../codex/thread.ts';
import type { Threads } from '../codex/threads.ts';
import { Refusal } from '../contract/refusal.ts';
import type { Catalogue } from '../gate/catalogue.ts';
import type { Gate } from '../gate/gate.ts';
import type { InstructionsCheck } from '../gate/guardian/content-check.ts';
import type { MessageCheck } from '../gate/guardian/message-check.ts';
import type { Questions } from '../gate/questions.ts';
import { hasPerson, sourceOf, type TurnContext } from '../gate/turn-context.ts';
import { type Attachments, withAttachments } from '../workspaces/attachments.ts';
import { readInstructions } from '../workspaces/instructions.ts';
import type { ChatRow, Chats } from './chats.ts';
import type { ContextMeter } from './context-meter.ts';
import { GeneratedImages, type ImageParts } from './generated-images.ts';
import { restoreLostMessages } from './lost-messages.ts';
import { runOnOfferedModel } from './model-choice.ts';
import type { Skills } from './skills.ts';
import type { Steering } from './steering.ts';
import { ToolOutcomes } from './tool-outcomes.ts';
import { type ContextParts, contextOf, type InstructionSource, type TurnCheck } from './turn-context.ts';
import { attachmentsOf, type Terms, type TurnRow } from './turns.ts';
import type { Undo } from './undo.ts';
import { watchTurn } from './watched-turn.ts';

export const CONTEXT_LOST = {
  code: 'context_lost',
  message: 'Codex no longer has the earlier messages of this chat, so it starts afresh. The files are still there.',
};
export const OTHER_ACCOUNT = {
  code: 'account_changed',
  message: 'The earlier messages were sent under another ChatGPT account, so Codex does not see them now.',
};

interface Parts extends ContextParts, ImageParts {
  account: ChatGptAccount;
  budget: Budget;
  audit: Audit;
  models: Models;
  threads: Threads;
  watchdog: Watchdog;
  gate: Gate;
  catalogue: Catalogue;
  questions: Questions;
  providerTools: ProviderTools;
  instructionSources: InstructionSource[];
  turnChecks: TurnCheck[];
  chats: Chats;
  undo: Undo;
  skills: Skills;
  attachments: Attachments;
  steering: Steering;
  contextMeter: ContextMeter;
  checkMessage: MessageCheck;
  checkInstructions: InstructionsCheck;
}

/** Takes one turn from its prompt to its end. */
export class TurnRunner {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** The caller aborts `control` to stop the turn, and again once it has ended, which shuts the gate. */
  async run(turn: TurnRow, control: AbortController): Promise<TurnEnd> {
    const { account, threads, gate, chats, turns, transcript } = this.#parts;
    const { signal } = control;
    const prompt = transcript.promptOf(turn.id);
    transcript.moveToEnd(prompt);
    transcript.dequeue(turn.id);
    const allowSteering = this.#parts.steering.expect(turn.id, signal);

    const { key: accountKey } = await account.require();
    if (turn.account !== null && turn.account !== accountKey) {
      throw new Refusal(409, 'account_changed', 'The ChatGPT account changed, so this message was not sent.');
    }
    const chat = chats.row(turn.chat_id);
    const context = contextOf(this.#parts, turn, chat, signal);
    const { overridden, outputSchema, origin }: Terms = JSON.parse(turn.terms);
    // Whoever sent it has asked already, but the turns before it in the queue may have spent the rest.
    if (origin.kind === 'schedule' || origin.kind === 'action') await this.#parts.budget.require();
    for (const check of this.#parts.turnChecks) await check(context);
    const whole = withAttachments(prompt.text, attachmentsOf(prompt));
    if (!overridden && whole) await this.#parts.checkMessage(whole, context);
    gate.admit(context);
    this.#parts.questions.supersede(context);

    const { text, ignored } = await readInstructions(context.workspace);
    for (const problem of ignored) transcript.warnOnce(turn, problem);
    const instructions = await this.#instructionsOf(text, chat, context);
    const { message, mentions: skillsOff } = await this.#parts.skills.resolve(prompt.text, context);
    const heard = hash('sha256', instructions);
    const { model } = await this.#parts.models.settle(chat);
    const thread = await this.#openThread(chat, context, { accountKey, model, instructions, skillsOff });
    const images = new GeneratedImages(context, this.#parts, (error) => control.abort(error));
    context.newsOfImage = (callId) => images.newsOf(callId);
    const outcomes = new ToolOutcomes(this.#parts.audit, context);
    let tokens = 0;
    try {
      const remembers = await this.#remind(thread, turn, chat, { accountKey, instructions, heard });
      // Otherwise it knows of no work that could have been undone.
      await this.#parts.undo.tellCodex(chat.id, async (news) => {
        if (remembers) await thread.inform(news);
      });
      await this.#parts.steering.catchUp({ thread, context }, accountKey);
      const profile = context.mode === 'read' ? 'observe' : 'work';
      await using attached = await this.#parts.attachments.prepare(
        context.workspace,
        message.text,
        attachmentsOf(prompt),
        context.report,
      );
      await using watch = watchTurn(this.#parts.watchdog, {
        thread,
        control,
        scratch: this.#parts.workspaces.scratchOf(chat.id),
        writes: profile === 'work',
        show: (problem) => transcript.notice(turn, 'error', problem),
      });
      const request = { ...message, ...attached.input, plan: chat.mode === 'plan', outputSchema, signal };
      const observer: TurnObserver = {
        ...this.#recorder(turn, control, [outcomes, watch], images),
        ask: (parts) => this.#parts.questions.ask(parts, context),
        post: (parts) => this.#parts.questions.post(parts, context),
        contextUsed: (use) => {
          tokens += use.used_tokens ?? 0;
          this.#parts.contextMeter.note(chat.id, use);
        },
        // Not earlier: a thread that never had a turn cannot be resumed.
        started: (codexTurnId) => {
          chats.bindThread(chat.id, thread.id, accountKey, heard);
          turns.bindCodexTurn(turn.id, thread.id, codexTurnId, accountKey);
          allowSteering({ thread, context });
        },
      };
      return await runOnOfferedModel(this.#parts, turn, chat, (choice) =>
        thread.run({ ...request, ...choice, profile }, observer),
      );
    } finally {
      await images.settled;
      outcomes.turnEnded();
      threads.release(thread);
      this.#parts.contextMeter.save(chat.id);
      this.#parts.budget.record(sourceOf(context), tokens);
    }
  }

  async #instructionsOf(text: string, chat: ChatRow, context: TurnContext): Promise<string> {
    const { instructionSources, skills, checkInstructions } = this.#parts;
    const [listing, ...added] = await Promise.all([
      skills.listing(context),
      ...instructionSources.map(async ({ read, ...source }) => ({ ...source, text: await read(context) })),
    ]);
    const own = { name: 'AGENTS.md', text: text && `The workspace's AGENTS.md says:\n\n${text}` };
    const pieces = [...added, own].filter((piece) => piece.text);
    const joined = (texts: string[]) => [listing, ...texts].filter(Boolean).join('\n\n');
    const whole = joined(pieces.map((piece) => piece.text));
    if (hash('sha256', whole) === chat.thread_instructions) return whole;
    return joined(await Promise.all(pieces.map((piece) => checkInstructions(piece, context))));
  }

  async #openThread(
    chat: ChatRow,
    context: TurnContext,
    wanted: Record<'accountKey' | 'model' | 'instructions', string> & { skillsOff: string[] },
  ) {
    const { workspaces, threads, gate, catalogue } = this.#parts;
    const { accountKey, model, instructions, skillsOff } = wanted;
    const sameAccount = chat.thread_account === accountKey;
    const setting = {
      workspace: context.workspace,
      scratch: workspaces.scratchOf(chat.id),
      instructions,
      toolset: hash('sha256', JSON.stringify(catalogue.offeredTo(context))),
      builtIns: catalogue.builtInsFor(context, await this.#parts.providerTools.read(this.#parts.account.current.plan)),
      skillsOff,
      attended: hasPerson(context),
      capability: gate.capabilityOf(chat.id),
    };
    return threads.acquire(sameAccount ? chat.thread_id : null, setting, model);
  }

  /** Brings the thread up to date with its chat, and says whether it knows of earlier turns. */
  async #remind(
    thread: Thread,
    turn: TurnRow,
    chat: ChatRow,
    { accountKey, instructions, heard }: Record<'accountKey' | 'instructions' | 'heard', string>,
  ): Promise<boolean> {
    const { turns, transcript } = this.#parts;
    const sameAccount = chat.thread_account === accountKey;
    const sameThread = thread.id === chat.thread_id;
    const restored = sameAccount && (await restoreLostMessages(this.#parts, thread, turn, accountKey));
    if (!sameThread && !restored) {
      if (chat.thread_id) transcript.notice(turn, 'warning', sameAccount ? CONTEXT_LOST : OTHER_ACCOUNT);
      thread.isUpToDate = true;
      return false;
    }
    // Codex records a message only once it is whole, so it does not know what it said before a crash.
    const cutShort = turns.cutShort(chat.id);
    if (cutShort) await thread.recall([{ role: 'assistant', text: cutShort }]);
    // A change to the instructions may have been lost with the messages.
    if (sameThread && (restored || heard !== chat.thread_instructions)) await thread.replaceInstructions(instructions);
    return true;
  }

  #recorder(
    turn: TurnRow,
    control: AbortController,
    observers: Pick<ToolOutcomes, 'observe'>[],
    images: GeneratedImages,
  ): Omit<TurnObserver, 'started'> {
    const { transcript } = this.#parts;
    const running = new Map<string, string>();
    const fail = (error: unknown) => control.abort(error);
    let checklist: string | undefined;
    const recorder: Omit<TurnObserver, 'started'> = {
      item(source, content, status) {
        for (const observer of observers) observer.observe(source, content, status);
        const id = running.get(source);
        if (!id) running.set(source, transcript.add(turn, content, status, source));
        else if (status !== 'running') transcript.finish(id, status, content);
        if (status !== 'running') running.delete(source);
        if (status !== 'running' && content.kind === 'image') images.ended(source);
      },
      delta(source, text) {
        const id = running.get(source);
        if (id) transcript.append(id, text, fail);
      },
      checklist(content) {
        if (checklist) transcript.finish(checklist, 'completed', content);
        else checklist = transcript.add(turn, content);
      },
      image: (source, bytes) =>
        images.save(source, bytes, {
          saved: (content) => recorder.item(source, content, 'completed'),
          failed(problem) {
            recorder.item(source, { kind: 'image', text: '' }, 'failed');
            transcript.notice(turn, 'warning', problem);
          },
        }),
    };
    return recorder;
  }
}
