import type { LitElement } from 'lit';
import type { ChatList } from '../../data/chats.ts';

/**
 * A chat follows its end, but a proposal leads with what matters most. So once the turn is over, a card that is too tall
 * for the chat is shown from its top, unless the reader has scrolled away or begun to use it.
 */
export function openAtTop(card: LitElement, source: () => { chats: ChatList; chatId?: string | null }): void {
  const sizes = new ResizeObserver(() => requestAnimationFrame(() => setTimeout(showTop)));
  let unsubscribe: (() => void) | undefined;
  const stop = () => {
    sizes.disconnect();
    unsubscribe?.();
  };

  // In a task of its own, so that the transcript hears of the scroll before it next follows its end.
  function showTop(): void {
    const view = card.closest('cb-transcript')?.getBoundingClientRect();
    const { top, bottom } = card.getBoundingClientRect();
    if (!view || card.nextElementSibling || top >= view.top || bottom > view.bottom) return;
    stop();
    card.scrollIntoView({ block: 'start' });
  }

  function awaitIdle(): void {
    const { chats, chatId } = source();
    if (chats.known(chatId ?? undefined)?.status !== 'idle') return;
    unsubscribe?.();
    sizes.observe(card);
  }

  for (const use of ['pointerdown', 'focusin']) card.addEventListener(use, stop);
  card.addController({
    hostConnected() {
      unsubscribe = source().chats.subscribe(awaitIdle);
      awaitIdle();
    },
    hostDisconnected: stop,
  });
}
