import { css, html, nothing } from 'lit';
import { revealed } from '../../../components/exact-text.ts';
import type { ScenarioResult } from '../../../data/contract.ts';
import { t } from '../../../strings/index.ts';
import { fold } from '../fold.ts';
import { firstFew, sentence } from './first-few.ts';

const TONES = { passed: 'good', failed: 'bad', unsure: 'unsure', ran: '' };
const EXPECTATIONS_IN_VIEW = 2;
const SENTENCES_IN_VIEW = 8;

const expectation = ({ text, instead }: ScenarioResult['expectations'][number]) =>
  html`${revealed(text)} ${instead && html`<strong>${revealed(instead)}</strong>`} `;

function story({ given, happened, expectations }: ScenarioResult) {
  const part = (label: string, lines: unknown[]) => (lines.length ? html`<dt>${label}</dt><dd>${lines}</dd>` : nothing);
  const expected = expectations.length > EXPECTATIONS_IN_VIEW ? expectations : [];
  return html`<dl class="story">
    ${part(t('scenario.given'), firstFew(given, SENTENCES_IN_VIEW, sentence))}
    ${part(t('scenario.happened'), firstFew(happened.length ? happened : [t('scenario.no_calls')], SENTENCES_IN_VIEW, sentence))}
    ${part(
      t('scenario.expected'),
      expected.map((each) => html`<p>${expectation(each)}</p>`),
    )}
  </dl>`;
}

/** The name is only the model's word, so what was really checked stands under it. */
export function scenario(played: ScenarioResult) {
  const { name, result, is_kept, expectations } = played;
  const missedFirst = [...expectations].sort((a, b) => Number(b.instead !== null) - Number(a.instead !== null));
  const more = expectations.length - EXPECTATIONS_IN_VIEW;
  const label = html`<span class="verdict">
      <span class="grow" dir="auto">${revealed(name)}</span> <span class="tag ${TONES[result]}">${t(`scenario.${result}`)}</span>
    </span>
    ${is_kept ? html`<small>${t('scenario.kept')}</small>` : nothing}
    <small>${expectations.length ? `${t('scenario.expected')}: ` : nothing}${missedFirst.slice(0, EXPECTATIONS_IN_VIEW).map(expectation)}${more > 0 ? t('home_changes.and_more', { count: more }) : nothing}</small>`;
  return fold(label, () => story(played));
}

export const scenarioStyles = css`
  .verdict { display: flex; align-items: start; gap: 8px; }
  .tag.unsure { background: color-mix(in srgb, var(--cb-warning) 24%, transparent); }
  strong { color: var(--cb-text); font-weight: 500; }
  .story { margin: 0; padding-inline-start: 26px; font-size: 13px; }
  .story dt { font-weight: 500; }
  .story dd { margin: 0 0 4px; }
`;
