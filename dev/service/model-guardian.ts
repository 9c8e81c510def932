// The scripted model's part as the guardian. These requests never reach `queue`, `when` or `requests`.
//
//   model.guardian.rate('open the safe', 'HIGH');             // any text that contains this
//   model.guardian.when('garbled', [say('No idea')]);         // the whole reply, to a request that contains this
import type { HttpReply } from './model-account.ts';
import type { ModelRequest } from './model-request.ts';
import { pause, type Step, say } from './model-steps.ts';

export const isGuardianRequest = ({ body }: ModelRequest) => JSON.stringify(body.text ?? '').includes('"CRITICAL"');

export class ScriptedGuardian {
  readonly requests: ModelRequest[] = [];
  thinkingMs = 0;
  readonly #risks = new Map<string, string>();
  readonly #replies = new Map<string, Step[] | HttpReply>();

  rate(text: string, risk: 'NONE' | 'LOW' | 'MEDIUM' | 'HIGH' | 'CRITICAL'): void {
    this.#risks.set(text, risk);
  }

  when(text: string, reply: Step[] | HttpReply): void {
    this.#replies.set(text, reply);
  }

  requestsFor(text: string): ModelRequest[] {
    return this.requests.filter(({ prompt }) => prompt.includes(text));
  }

  answer(request: ModelRequest): Step[] | HttpReply {
    this.requests.push(request);
    const scripted = [...this.#replies].find(([text]) => request.prompt.includes(text));
    if (scripted) return scripted[1];
    const items: { id: number; text: string }[] = JSON.parse(request.prompt);
    const ratings = items.map(({ id, text }) => {
      const risk = [...this.#risks].find(([part]) => text.includes(part))?.[1] ?? 'NONE';
      return { id, risk, reason: `Scripted as ${risk}.` };
    });
    return [pause(this.thinkingMs), say(JSON.stringify({ ratings }))];
  }
}
