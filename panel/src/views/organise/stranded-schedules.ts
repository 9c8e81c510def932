import { html, nothing } from 'lit';
import '../../components/callout.ts';
import type { Api } from '../../data/api.ts';
import { fetchChat } from '../../data/chats.ts';
import type { Schedule } from '../../data/contract.ts';
import { fetchSchedules } from '../../data/schedules.ts';
import { t } from '../../strings/index.ts';

/** Warns of the schedules that would have nowhere to run once this chat or project is deleted. */
export async function strandedSchedules(api: Api, kind: 'chat' | 'project', id: string) {
  const placeOf = async ({ target }: Schedule) => {
    if (target.kind === 'new_chat') return target.project_id;
    if (kind === 'chat') return target.chat_id;
    // Its chat may be gone already.
    return (await fetchChat(api, target.chat_id).catch(() => undefined))?.project_id;
  };
  const live = (await fetchSchedules(api)).filter(({ next_at, paused }) => next_at || paused);
  const places = await Promise.all(live.map(placeOf));
  const names = live.filter((_, at) => places[at] === id).map(({ name }) => `“${name}”`);
  if (names.length === 0) return nothing;
  const text = t(`organise.strands_${names.length === 1 ? 'one' : 'many'}`, { names: names.join(', ') });
  return html`<cb-callout level="warning">${text}</cb-callout>`;
}
