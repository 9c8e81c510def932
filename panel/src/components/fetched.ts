import { html, type LitElement, nothing } from 'lit';
import type { SequencedEvent } from '../data/contract.ts';
import { Resource } from '../data/resource.ts';
import type { Session } from '../data/session.ts';
import { t } from '../strings/index.ts';
import { problemCallout } from './callout.ts';
import { watch } from './element.ts';

/** A value that one element shows: fetched when it appears, after a lost connection, and on each of `events`. */
export function fetched<T>(
  host: LitElement & { session: Session },
  fetch: () => Promise<T>,
  ...events: SequencedEvent['type'][]
): Resource<T> {
  const resource = new Resource(fetch);
  let stop: (() => void) | undefined;
  watch(host, () => [resource]);
  host.addController({
    hostUpdate() {
      if (stop || !host.isConnected) return;
      stop = host.session.feed.listen({
        connected: () => resource.load(),
        receive: ({ type }) => events.includes(type) && resource.load(),
      });
      resource.load();
    },
    hostDisconnected() {
      stop?.();
      stop = undefined;
    },
  });
  return resource;
}

/** The value, or why it is not there yet. */
export function whenLoaded<T>(resource: Resource<T>, render: (value: T) => unknown) {
  const { value, problem } = resource;
  if (value === undefined && !problem) return html`<p class="muted">${t('common.loading')}</p>`;
  return html`${problemCallout(problem, () => resource.load())}${value === undefined ? nothing : render(value)}`;
}
