import { html, nothing } from 'lit';
import { type Choice, labelled, optionsOf, typed } from '../../components/fields.ts';
import { problemOf } from '../../data/api.ts';
import { fetchChat } from '../../data/chats.ts';
import type { ScheduleTarget, ToolPolicy } from '../../data/contract.ts';
import { fetchProject } from '../../data/organise.ts';
import { paths } from '../../data/routes.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';

/** The chat or project that a target names. */
export interface Place {
  name: string;
  href?: string;
  /** Its own tool policy and its project's. */
  policies: ToolPolicy[];
}

async function projectPlace({ api }: Session, id: string | null): Promise<Place> {
  if (!id) return { name: t('schedule.target.own'), policies: [] };
  const { name, tool_policy } = await fetchProject(api, id);
  return { name, href: paths.project(id), policies: tool_policy ? [tool_policy] : [] };
}

/** Fetched by itself, since it may be archived or far down its list. */
export async function placeOf(session: Session, target: ScheduleTarget): Promise<Place> {
  try {
    if (target.kind === 'new_chat') return await projectPlace(session, target.project_id);
    const { id, title, project_id, tool_policy } = await fetchChat(session.api, target.chat_id);
    const { policies } = await projectPlace(session, project_id);
    return { name: title || t('chat.untitled'), href: paths.chat(id), policies: policies.concat(tool_policy ?? []) };
  } catch (error) {
    if (problemOf(error).code !== 'not_found') throw error;
    return { name: t('schedule.target.gone'), policies: [] };
  }
}

const keyOf = (target: ScheduleTarget) =>
  target.kind === 'chat' ? `chat/${target.chat_id}` : `project/${target.project_id ?? ''}`;

function targetOf(key: string): ScheduleTarget {
  const [kind, id = ''] = key.split('/');
  return kind === 'chat' ? { kind, chat_id: id } : { kind: 'new_chat', project_id: id || null };
}

export function targetField(
  { projects, pinned, chats }: Session,
  target: ScheduleTarget,
  place: Place | undefined,
  choose: (target: ScheduleTarget) => void,
) {
  const chosen = keyOf(target);
  const own = { value: 'project/', label: t('schedule.target.own') };
  const inProjects = projects.items.map(({ id, name }) => ({ value: `project/${id}`, label: name }));
  const inChats = [...pinned.items, ...chats.items.filter((chat) => !chat.pinned)].map(({ id, title }) => ({
    value: `chat/${id}`,
    label: title || t('chat.untitled'),
  }));
  const isListed = [own, ...inProjects, ...inChats].some(({ value }) => value === chosen);
  const unlisted = isListed ? [] : [{ value: chosen, label: place?.name ?? t('common.loading') }];
  const group = (label: string, choices: Choice[]) =>
    choices.length ? html`<optgroup label=${label}>${optionsOf(choices, chosen)}</optgroup>` : nothing;
  return labelled(
    t('schedule.target'),
    html`<select class="field" @change=${typed((key) => choose(targetOf(key)))}>
      ${optionsOf([own, ...unlisted], chosen)}
      ${group(t('schedule.target.projects'), inProjects)} ${group(t('schedule.target.chats'), inChats)}
    </select>`,
  );
}
