// One Responses WebSocket, which is how Codex asks unless it has fallen back to HTTP.
// A request may name the socket's last response, and then holds only the input that is new since.
import { once } from 'node:events';
import type { WebSocket } from 'ws';
import type { HttpReply } from './model-account.ts';
import type { Body, InputItem } from './model-request.ts';
import { framed, newId, type Step } from './model-steps.ts';

const BACKLOG_BYTES = 65_536;

interface Service {
  answer(body: Body): Promise<Step[] | HttpReply>;
  /** The events that tell what HTTP would in its headers. */
  preamble(): Step;
  unknown(what: string): void;
}

interface Create extends Body {
  previous_response_id?: string;
  generate?: boolean;
}

export class ResponsesSocket {
  readonly #socket: WebSocket;
  readonly #service: Service;
  #last: { id: string; items: InputItem[] } | undefined;
  #running: { id: string; stop: AbortController } | undefined;

  constructor(socket: WebSocket, service: Service) {
    this.#socket = socket;
    this.#service = service;
    // Codex hangs up on a turn that is stopped.
    socket.on('error', () => socket.terminate());
    socket.on('close', () => this.#running?.stop.abort());
    socket.on('message', (data) => {
      this.#receive(JSON.parse(String(data))).catch((error) => {
        // A script may hang up on purpose.
        if (error.code !== 'ECONNRESET') console.error(error);
        socket.terminate();
      });
    });
  }

  async #receive({ type, ...message }: Create): Promise<void> {
    if (type === 'response.create') return this.#create(message as Create);
    if (type !== 'response.interrupt') return this.#service.unknown(`the socket message ${type}`);
    const { response_id } = message;
    const running = this.#running?.id === response_id ? this.#running : undefined;
    void this.#send({ type: `response.interrupt.${running ? 'accepted' : 'failed'}`, response_id });
    running?.stop.abort();
  }

  async #create({ previous_response_id: previous, generate = true, ...rest }: Create): Promise<void> {
    const last = this.#last;
    this.#last = undefined;
    if (previous && previous !== last?.id) {
      const error = { code: 'previous_response_not_found', message: `Previous response '${previous}' not found.` };
      return this.#refuse({ status: 400, body: { error } });
    }
    const body = { ...rest, input: [...(previous && last ? last.items : []), ...rest.input] };
    // Codex warms a thread up with a request that generates nothing.
    const answer = generate ? await this.#service.answer(body) : [];
    if (Array.isArray(answer)) await this.#stream(answer, [...body.input]);
    else await this.#refuse(answer);
  }

  async #stream(steps: Step[], items: InputItem[]): Promise<void> {
    const [id, stop] = [newId('resp'), new AbortController()];
    const stopped = once(stop.signal, 'abort');
    this.#running = { id, stop };
    for (const event of [...this.#service.preamble(), ...framed(steps, id)]) {
      if (this.#socket.readyState !== this.#socket.OPEN) return;
      if (stop.signal.aborted) {
        const response = { id, status: 'incomplete', incomplete_details: { reason: 'interrupted' } };
        return this.#end({ type: 'response.incomplete', response }, { id, items });
      }
      if (typeof event === 'function') await Promise.race([event(), stopped]);
      else if (event.type === 'response.completed') return this.#end(event, { id, items });
      else if (event.type === 'response.failed') return this.#end(event);
      else {
        if (event.type === 'response.output_item.done') items.push(event.item as InputItem);
        await this.#send(event);
      }
    }
  }

  #end(event: object, last?: { id: string; items: InputItem[] }): Promise<void> {
    this.#running = undefined;
    this.#last = last;
    return this.#send(event);
  }

  #refuse({ status, body, headers }: HttpReply): Promise<void> {
    const fields = typeof body === 'string' ? { error: { message: body } } : (body as object | undefined);
    return this.#send({ ...fields, type: 'error', status, headers });
  }

  async #send(event: object): Promise<void> {
    const sent = new Promise((resolve) => this.#socket.send(JSON.stringify(event), resolve));
    if (this.#socket.bufferedAmount > BACKLOG_BYTES) await sent;
  }
}
