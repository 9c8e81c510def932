import { html } from 'lit';
import { until } from 'lit/directives/until.js';
import { t } from '../strings/index.ts';

const loadFailed = () => html`<div class="hero" role="alert">
  <p>${t('shell.screen_failed')}</p>
  <button class="button" @click=${() => location.reload()}>${t('shell.reload')}</button>
</div>`;

/** Keeps the code behind a template out of the first load. */
export function lazy<Args extends unknown[]>(load: () => Promise<unknown>, render: (...args: Args) => unknown) {
  let loaded = false;
  return (...args: Args): unknown => {
    if (loaded) return until(render(...args));
    const ready = () => {
      loaded = true;
      return render(...args);
    };
    return until(load().then(ready, loadFailed));
  };
}
