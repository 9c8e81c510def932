// Stands in for OpenAI: model requests go to the folder, and the rest to the scripted service.
import type { ServerResponse } from 'node:http';
import { countTokens } from 'gpt-tokenizer';
import { newId, type Step, say, startModel } from '../../service/model.ts';
import { isGuardianRequest } from '../../service/model-guardian.ts';
import { startRelay } from '../../service/model-relay.ts';
import { type Body, parseModelRequest } from '../../service/model-request.ts';
import type { Exchange } from './exchange.ts';
import { asText, blocksOf } from './render.ts';

/** For the Bridge, whose guardian would give up after half a minute. */
export const PATIENT = ['--guardian-wait-seconds', '86400'];
/** Codex gives up on a stream that is silent for five minutes. */
const SIGN_OF_LIFE_MS = 20_000;

const tokensIn = (text: string) => countTokens(text, { disallowedSpecial: new Set() });

/** The first line is `say`, `exec` or `call NAME`. What follows goes to Codex as it is, mistakes included. */
function stepOf(reply: string): Step {
  const [head = '', ...lines] = reply.split('\n');
  const text = lines.join('\n').trimEnd();
  const [how, tool = 'exec'] = head.trim().split(/\s+/);
  if (how !== 'exec' && how !== 'call') return say(how === 'say' ? text : reply);
  const [name, namespace] = tool
    .replace(/^functions\./, '')
    .split('.')
    .reverse();
  const takesText = name === 'exec' || name === 'apply_patch';
  const input = takesText ? { type: 'custom_tool_call', input: text } : { type: 'function_call', arguments: text };
  return [{ type: 'response.output_item.done', item: { ...input, call_id: newId('call'), namespace, name } }];
}

export async function startFolderService(exchange: Exchange, showsGuardian: boolean) {
  const model = await startModel();

  async function replyTo(body: Body, hungUp: AbortSignal): Promise<string | undefined> {
    const request = parseModelRequest({}, body);
    if (showsGuardian || !isGuardianRequest(request)) return exchange.ask(body, hungUp);
    const ratings = JSON.parse(request.prompt).map(({ id }: { id: number }) => ({
      id,
      risk: 'NONE',
      reason: 'Harmless.',
    }));
    return `say\n${JSON.stringify({ ratings })}`;
  }

  async function respond(body: Body, response: ServerResponse): Promise<void> {
    const id = newId('resp');
    const send = (event: Step[number]) =>
      typeof event === 'function' || response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    const hungUp = new AbortController();
    response.on('close', () => hungUp.abort()).writeHead(200, { 'content-type': 'text/event-stream' });
    send({ type: 'response.created', response: { id } });
    const alive = setInterval(() => send({ type: 'response.in_progress', response: { id } }), SIGN_OF_LIFE_MS);
    const reply = await replyTo(body, hungUp.signal).finally(() => clearInterval(alive));
    if (reply === undefined) return;
    const [input_tokens, output_tokens] = [tokensIn(asText(blocksOf(body))), tokensIn(reply)];
    const usage = { input_tokens, output_tokens, total_tokens: input_tokens + output_tokens };
    for (const event of [...stepOf(reply), { type: 'response.completed', response: { id, usage } }]) send(event);
    response.end();
  }

  const relay = await startRelay(model.url, (path, sent, response) => {
    const body: Body | undefined = path === '/v1/responses' ? JSON.parse(String(sent)) : undefined;
    return body && body.input.at(-1)?.type !== 'compaction_trigger' ? respond(body, response) : undefined;
  });
  return { url: relay.url, stop: () => relay.stop().then(() => model.stop()) };
}
