// Replies that bring more than text: a search at the provider, an image, and a stream that breaks off.
import { randomUUID } from 'node:crypto';
import { type Step, say, viaScript } from './model-steps.ts';

/** One red pixel: what the scripted service paints, whatever it is asked. */
export const PAINTING =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==';

export const paint = (prompt: string) => viaScript('image_gen__imagegen', { prompt });

export function search(query: string): Step {
  const item = {
    type: 'web_search_call',
    id: `ws_${randomUUID()}`,
    status: 'completed',
    action: { type: 'search', query },
  };
  return ['added', 'done'].map((stage) => ({ type: `response.output_item.${stage}`, item }));
}

/** The start of a message, and then a fault after which Codex asks again. */
export const breakOff = (text: string): Step => [
  ...say(text).slice(0, -1),
  { type: 'response.failed', response: { id: 'broken', error: { code: 'server_error', message: 'Try again' } } },
];
