// Whether a person is asked. A tool only says what its call needs, and never sees whether the chat is flagged.
import type { Grants } from './grants.ts';
import type { Named } from './policy.ts';
import type { ConsentRequest, PreparedCall, Waiver } from './tool.ts';
import { hasPerson, type TurnContext } from './turn-context.ts';

type Standing = Pick<Grants, 'isFlagged' | 'unmet'>;
type Terms = Pick<ConsentRequest, 'needs' | 'waived'>;

const HOLDS: Record<Waiver, (turn: TurnContext) => boolean> = {
  in_every_mode: () => true,
  unless_ask_mode: ({ mode }) => mode !== 'ask',
  in_attended_auto: (turn) => turn.mode === 'auto' && hasPerson(turn),
};

/** For a tool that alters something, and has no question of its own. */
const plainRequest = ({ name }: Named, input: unknown): ConsentRequest => ({
  kind: 'tool',
  title: `Use “${name.replaceAll('_', ' ')}”`,
  reasons: ['Something suspicious was seen in this chat, so even allowed tools ask.'],
  detail: { format: 'json', text: JSON.stringify(input ?? {}, null, 2) },
  waived: 'in_every_mode',
});

export class Consent {
  readonly #grants: Standing;

  constructor(grants: Standing) {
    this.#grants = grants;
  }

  /** What a grant or a person must allow before the call runs, if anything. */
  requestFor(tool: Named, input: unknown, call: Pick<PreparedCall, 'alters' | 'consent'>, turn: TurnContext) {
    if (call.consent === 'exempt') return undefined;
    const request = call.consent ?? (call.alters ? plainRequest(tool, input) : undefined);
    return request && !this.#isWaived(request, turn) ? request : undefined;
  }

  /** For what a cleared call meets on its way and cannot stop to ask about, such as a redirect. */
  isGiven(terms: Terms, turn: TurnContext): boolean {
    const { needs = [] } = terms;
    return this.#isWaived(terms, turn) || (needs.length > 0 && this.#grants.unmet(needs, turn).length === 0);
  }

  #isWaived({ waived }: Terms, turn: TurnContext): boolean {
    return !!waived && HOLDS[waived](turn) && !this.#grants.isFlagged(turn.chatId);
  }
}
