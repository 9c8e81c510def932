// Standing consent other than grants. Each kind is kept by its own feature, and is ended through that feature's route.
import type { LitElement } from 'lit';
import { watch } from '../../components/element.ts';
import { fetched } from '../../components/fetched.ts';
import type { Api } from '../../data/api.ts';
import type { HostStatus, McpServerPatch } from '../../data/contract.ts';
import { fetchHome } from '../../data/home.ts';
import { fetchHostStatus, removeHostSelection, revokeHost, unpairHost } from '../../data/host-access.ts';
import { fetchServers, updateServer } from '../../data/mcp.ts';
import { fetchProjects, updateProject } from '../../data/organise.ts';
import { fetchPhones } from '../../data/phones.ts';
import { paths } from '../../data/routes.ts';
import { fetchSchedules, pauseSchedule } from '../../data/schedules.ts';
import type { Session } from '../../data/session.ts';
import { fetchSettings, updateSettings } from '../../data/system.ts';
import { t } from '../../strings/index.ts';

export interface Consent {
  id: string;
  name: string;
  /** What it allows. */
  allows: string;
  /** The label of what ends it. */
  ending: string;
  /** A request, or the page on which it is ended. */
  end: string | (() => Promise<unknown>);
}

async function openProjects(api: Api, query?: { cursor: string }): Promise<Consent[]> {
  const { items, next_cursor } = await fetchProjects(api, query);
  const open = items
    .filter(({ open_to_automations }) => open_to_automations)
    .map(({ id, name }) => ({
      id,
      name,
      allows: t('consents.project'),
      ending: t('consents.close'),
      end: () => updateProject(api, id, { open_to_automations: false }),
    }));
  return next_cursor ? [...open, ...(await openProjects(api, { cursor: next_cursor }))] : open;
}

async function runningSchedules(api: Api): Promise<Consent[]> {
  return (await fetchSchedules(api))
    .filter(({ paused }) => !paused)
    .map(({ id, name, description }) => ({
      id,
      name,
      allows: t('consents.schedule', { when: description }),
      ending: t('consents.pause'),
      end: () => pauseSchedule(api, id),
    }));
}

async function connectedServices(api: Api): Promise<Consent[]> {
  return (await fetchServers(api)).flatMap(({ id, name: server, origin, paused, tools }) => {
    const change = (patch: McpServerPatch) => () => updateServer(api, id, patch);
    const connection = {
      id,
      name: server,
      allows: t('consents.server', { origin }),
      ending: t('consents.pause'),
      end: change({ paused: true }),
    };
    // A paused server's tools are listed too, since resuming it brings them back unasked.
    const unasked = tools
      .filter(({ use }) => use === 'allow')
      .map(({ name, hash }) => ({
        id: `${id}/${name}`,
        name: `${server}: ${name}`,
        allows: t(paused ? 'consents.tool_paused' : 'consents.tool'),
        ending: t('consents.ask'),
        end: change({ tools: [{ name, hash, use: 'ask' }] }),
      }));
    return paused ? unasked : [connection, ...unasked];
  });
}

async function approvingPhones(api: Api): Promise<Consent[]> {
  const chosen = async () => (await fetchSettings(api)).phones;
  const ids = await chosen();
  // Only their names need the link to Home Assistant.
  const phones = ids.length > 0 ? await fetchPhones(api).catch(() => []) : [];
  return ids.map((id) => ({
    id,
    name: phones.find((phone) => phone.id === id)?.name ?? t('consents.phone_unknown'),
    allows: t('consents.phone'),
    ending: t('consents.remove'),
    end: async () => updateSettings(api, { phones: (await chosen()).filter((other) => other !== id) }),
  }));
}

async function homeAccess(api: Api): Promise<Consent[]> {
  const { connected, access, app_logs, assist } = await fetchHome(api);
  const row = (id: string, name: string, allows: string) => ({
    id,
    name,
    allows,
    ending: t('consents.change'),
    end: paths.integration,
  });
  if (!connected) return [row('home', t('consents.home'), t('consents.home.unknown'))];
  return [
    ...(access === 'off' ? [] : [row('home', t('consents.home'), t(`consents.home.${access}`))]),
    ...app_logs.map((slug) => row(`log/${slug}`, slug, t('consents.app_log'))),
    ...assist.map(({ id, name, kind, control }) => row(id, name, t(`consents.assist.${control ? 'control' : kind}`))),
  ];
}

function hostAccess({ api, host }: Session, status: HostStatus | undefined): Consent[] {
  const { paired, grant } = status ?? {};
  const whole = (
    id: 'pairing' | 'grant',
    name: string | null | undefined,
    ending: string,
    end: (api: Api) => Promise<unknown>,
  ) => (name ? [{ id, name, allows: t(`consents.host.${id}`), ending, end: () => end(api) }] : []);
  return [
    ...whole('pairing', paired, t('host.unpair'), unpairHost),
    ...whole('grant', grant?.machine, t('host.revoke'), revokeHost),
    ...(host.value ?? []).map(({ kind, id, name, problem }) => ({
      id: `host/${id}`,
      name: name || t('chat.untitled'),
      allows: `${t(`consents.host.${kind}`)}${problem ? ` · ${t('host.ended')}` : ''}`,
      ending: t('host.turn_off'),
      end: () => removeHostSelection(api, kind, id),
    })),
  ];
}

function signIn({ account }: Session): Consent[] {
  if (account.value?.status !== 'signed_in') return [];
  const name = account.value.email ?? 'ChatGPT';
  return [{ id: 'account', name, allows: t('consents.account'), ending: t('consents.change'), end: paths.account }];
}

/** Each kind loads by itself, so one that is slow or fails hides no other. */
export function consentsFor(element: LitElement & { session: Session }) {
  const api = () => element.session.api;
  const lists = [
    fetched(element, () => homeAccess(api()), 'home.changed'),
    fetched(element, () => openProjects(api()), 'project.updated', 'project.deleted'),
    fetched(element, () => runningSchedules(api()), 'schedules.changed'),
    fetched(element, () => connectedServices(api()), 'mcp.changed'),
    fetched(element, () => approvingPhones(api()), 'settings.updated', 'home.changed'),
  ];
  const host = fetched(element, () => fetchHostStatus(api()), 'host.changed');
  watch(element, () => [element.session.host, element.session.account]);
  return {
    host,
    sources: () => [...lists, host, element.session.host, element.session.account],
    all: (): Consent[] => [
      ...signIn(element.session),
      ...lists.flatMap(({ value }) => value ?? []),
      ...hostAccess(element.session, host.value),
    ],
  };
}
