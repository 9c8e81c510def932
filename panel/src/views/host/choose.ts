import type { LitElement } from 'lit';
import { confirm } from '../../components/confirm.ts';
import type { NewHostSelection } from '../../data/contract.ts';
import { addHostSelection } from '../../data/host-access.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';

export async function selectHost({ api, host }: Session, choice: NewHostSelection): Promise<void> {
  await addHostSelection(api, choice);
  await host.load();
}

/** Turns host access on for a chat, or for a schedule as it is shown, once the administrator has confirmed it. */
export async function turnOnHost(element: LitElement & { session: Session }, id: string, revision?: number) {
  const choice: NewHostSelection =
    revision === undefined
      ? { kind: 'chat', id, asks: 'always' }
      : { kind: 'schedule', id, revision, unattended: true };
  const { kind } = choice;
  const prompt = {
    heading: t(`host.confirm.${kind}`),
    text: t(`host.confirm_help.${kind}`),
    action: t('host.turn_on'),
  };
  if (await confirm(element, prompt)) await selectHost(element.session, choice);
}
