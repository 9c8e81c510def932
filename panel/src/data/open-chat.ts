import { fetchChat } from './chats.ts';
import type { Chat } from './contract.ts';
import { Resource } from './resource.ts';
import type { Session } from './session.ts';
import { Transcript } from './transcript.ts';
import { Viewing } from './viewing.ts';

/** The chat on screen. It is fetched by itself, since a link can name one far down the list. */
export class OpenChat {
  readonly chat: Resource<Chat>;
  readonly transcript: Transcript;
  readonly close: () => void;

  constructor({ api, feed, chats }: Session, id: string, itemId?: string) {
    this.chat = new Resource(() => fetchChat(api, id));
    this.chat.set(chats.find(id));
    const stopShowing = this.chat.subscribe(() => chats.show(this.chat.value));
    this.transcript = new Transcript(api, id, itemId);
    const viewing = new Viewing(api, id);
    const stopListening = feed.listen({
      connected: (resumed) => {
        this.chat.load();
        viewing.report();
        this.transcript.connected(resumed);
      },
      receive: (event) => {
        if (event.type === 'chat.updated' && event.chat.id === id) this.chat.set(event.chat);
        if (event.type === 'chat.deleted' && event.chat_id === id) {
          this.chat.set(undefined);
          this.chat.load();
        }
        this.transcript.receive(event);
      },
    });
    this.close = () => {
      viewing.stop();
      stopListening();
      stopShowing();
      chats.show(undefined);
    };
    if (feed.status === 'online') this.load();
  }

  load(): void {
    this.chat.load();
    this.transcript.load();
  }
}
