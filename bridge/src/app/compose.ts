import type { ChatGptAccount } from '../account/account.ts';
import type { Audit } from '../audit/audit.ts';
import type { Chats } from '../chats/chats.ts';
import { ContextMeter } from '../chats/context-meter.ts';
import { QueuedMessages } from '../chats/queued-messages.ts';
import { Skills } from '../chats/skills.ts';
import { Steering } from '../chats/steering.ts';
import type { Transcript } from '../chats/transcript.ts';
import type { Turns } from '../chats/turns.ts';
import type { CodexRuntime } from '../codex/runtime.ts';
import type { Feed } from '../events/feed.ts';
import { SkillSwitches } from '../extensions/skill-switches.ts';
import type { InstructionsCheck } from '../gate/guardian/content-check.ts';
import type { MessageCheck } from '../gate/guardian/message-check.ts';
import type { Database } from '../store/database.ts';

interface Parts {
  db: Database;
  feed: Feed;
  audit: Audit;
  runtime: CodexRuntime;
  account: ChatGptAccount;
  chats: Chats;
  turns: Turns;
  transcript: Transcript;
  checkMessage: MessageCheck;
  checkInstructions: InstructionsCheck;
}

export function wireCompose(parts: Parts) {
  const skillSwitches = new SkillSwitches(parts.db);
  const skills = new Skills({ ...parts, skillSwitches });
  const steering = new Steering({ ...parts, skills });
  return {
    skills,
    skillSwitches,
    steering,
    queuedMessages: new QueuedMessages({ ...parts, steering }),
    contextMeter: new ContextMeter(parts.db, parts.feed),
  };
}
