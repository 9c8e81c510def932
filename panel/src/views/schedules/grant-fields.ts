import { mdiClose } from '@mdi/js';
import { html, nothing } from 'lit';
import { revealed } from '../../components/exact-text.ts';
import { tick } from '../../components/fields.ts';
import { iconButton } from '../../components/icon.ts';
import type { HomeStatus } from '../../data/contract.ts';
import type { ScheduleDraft } from '../../data/schedule-draft.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import '../home/grant-picker.ts';
import '../security/site-picker.ts';

type Grants = ScheduleDraft['grants'];

/** The grants that name nothing in the home, where they could make a difference. */
function offered({ mode }: ScheduleDraft, access: HomeStatus['access']): Grants {
  const forAsking = [
    { key: 'command:workspace', label: t('schedule.grant.command') },
    { key: 'patch:workspace', label: t('schedule.grant.patch') },
  ];
  return [
    { key: 'memory:notes', label: t('schedule.grant.memory') },
    ...(access === 'off' ? [] : [{ key: 'home_template:any', label: t('schedule.grant.home_template') }]),
    ...(mode === 'ask' ? forAsking : []),
  ];
}

export function grantFields(
  session: Session,
  draft: ScheduleDraft,
  access: HomeStatus['access'],
  change: (grants: Grants) => void,
) {
  const { grants } = draft;
  const without = (key: string) => grants.filter((grant) => grant.key !== key);
  const add = (grant: Grants[number]) => {
    change([...without(grant.key), grant]);
    return true;
  };
  const common = offered(draft, access);
  const named = grants.filter(({ key }) => !common.some((grant) => grant.key === key));
  const row = ({ key, label }: Grants[number]) => html`<li class="row">
    <span class="grow">${revealed(label)}</span>
    ${iconButton(mdiClose, t('schedule.grant_remove', { label }), () => change(without(key)))}
  </li>`;
  const box = (grant: Grants[number]) => {
    const held = grants.some(({ key }) => key === grant.key);
    return tick(grant.label, null, held, (on) => (on ? add(grant) : change(without(grant.key))));
  };
  return html`<cb-grant-picker .session=${session} .access=${access} .add=${add}></cb-grant-picker>
    <cb-site-picker .session=${session} .add=${add}></cb-site-picker>
    ${named.length ? html`<ul class="rows">${named.map(row)}</ul>` : nothing}
    <div>${common.map(box)}</div>`;
}
