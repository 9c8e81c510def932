import { Refusal } from '../contract/refusal.ts';

const SET_UP = 'under Security, Host';
const AGAIN = `Read and accept the warning again ${SET_UP}.`;

const MESSAGES = {
  not_paired: `Host access is not set up. The steps are ${SET_UP}.`,
  not_offered: 'No such App has announced itself. Start Codex Host Access, and try again.',
  not_acknowledged: `Nobody has accepted the warning about host access. Read it ${SET_UP}.`,
  revoked: `Host access was revoked. To allow it again, accept the warning ${SET_UP}.`,
  restored: `Host access ended when a backup was restored. ${AGAIN}`,
  other_machine: `This is not the machine for which host access was allowed. ${AGAIN}`,
  other_app: `Codex Host Access was installed again or restored. ${AGAIN}`,
  warning_changed: `The warning about host access has changed. ${AGAIN}`,
  not_selected: 'Host access is not turned on here.',
  selection_lapsed: 'Host access was turned on here under a consent that has ended. Turn it on again, or off.',
  chat_changed: 'This chat has moved since it was given host access. Turn host access on again, or off.',
  schedule_changed: "This schedule's task or place has changed. Turn host access on again, or off.",
  other_work: 'This is not the work for which host access was turned on. Start it again.',
  unreachable: 'Codex Host Access does not answer. Start that App, and try again.',
  protected: 'Codex Host Access has Protection mode on, so it runs nothing. Turn that off, and restart the App.',
  unidentified: 'Codex Host Access could not enter this machine and identify it. Its log says why.',
  stale: "Codex Host Access refused a request as too old. Check the machine's clock, and try again.",
  replayed: 'Codex Host Access had seen this request before, and did not run it again.',
  invalid: 'Codex Host Access refused the command. Update both Apps to the same version.',
  busy: 'Too many host commands are running. Wait for one to end.',
};
export type HostProblem = keyof typeof MESSAGES;

export const hostRefusal = (problem: HostProblem) => new Refusal(409, `host_${problem}`, MESSAGES[problem]);
