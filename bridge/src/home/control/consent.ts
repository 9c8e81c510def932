import { Refusal } from '../../contract/refusal.ts';
import type { GrantKind } from '../../gate/grants.ts';
import type { ConsentRequest, Need } from '../../gate/tool.ts';
import type { HomeSnapshot } from '../../link/home.ts';
import { domainOf, someOf } from '../model/config.ts';
import { membersOf, nameOf } from '../model/entities.ts';
import { isRelay, RELAY_DOMAINS, type Risk, riskOfAction, riskOfEntity } from './risk.ts';
import type { ResolvedCall } from './targets.ts';

const REASONS: Record<Risk, string> = {
  lock: 'It operates a lock.',
  alarm: 'It operates an alarm.',
  door: 'It moves a door or gate.',
  message: 'It sends a notification.',
  system: 'It restarts, updates or manages the system.',
  capture: 'It saves or streams camera pictures.',
  indirect: 'It sets off other actions, which are not shown here.',
  group: 'It acts on every member of a group.',
};

/** In these, the domain says what a thing is. A helper, a select or an automation may stand for anything. */
const SELF_EVIDENT = new Set(['light', 'fan', 'cover', 'climate', 'humidifier', 'media_player', 'vacuum', 'todo']);

const ID = /^[a-z\d_]+\.[a-z\d_]+$/;
const spoken = (name: string) => name.replaceAll('_', ' ');

const isOwnAction = (action: string) => domainOf(action) === 'codex_bridge';

export function refuseOwnAction(action: string): void {
  if (isOwnAction(action))
    throw new Refusal(403, 'own_action', 'Codex may not call the actions of Codex Bridge itself.');
}

export const CONTROL_GRANTS: GrantKind[] = [
  {
    kind: 'home_domain',
    describe(domain) {
      // A grant that could never count would only mislead.
      if (RELAY_DOMAINS.has(domain) || riskOfAction(`${domain}.`) || isOwnAction(`${domain}.`)) return undefined;
      if (domain === 'cover') return 'Control every blind, curtain, shutter, awning, damper and window';
      return /^[a-z\d_]+$/.test(domain) ? `Control every ${spoken(domain)}` : undefined;
    },
  },
  { kind: 'home_entity', describe: (id) => (ID.test(id) ? `Control ${id}` : undefined) },
  { kind: 'home_action', describe: (id) => (ID.test(id) && !isOwnAction(id) ? `Run the action ${id}` : undefined) },
];

/** What a call touches, each with the reason, if any, why only its exact name can stand in for a person. */
function risksOf(call: ResolvedCall, snapshot: HomeSnapshot): Map<string, Risk | undefined> {
  const risks = new Map<string, Risk | undefined>();
  for (const id of [...call.entities, ...call.named]) {
    const ofAction = call.entities.includes(id) ? riskOfAction(call.action) : undefined;
    // Operating a template entity runs whatever actions its author wrote.
    const ofPlatform = snapshot.entities.get(id)?.platform === 'template' ? 'indirect' : undefined;
    const risk = riskOfEntity(id, snapshot) ?? ofAction ?? ofPlatform;
    risks.set(id, risk);
    // Consent to a group covers its lamps, but not a lock or a relay that somebody has since put in it.
    for (const member of domainOf(id) === 'scene' ? [] : membersOf(id, snapshot)) {
      const ofMember = riskOfEntity(member, snapshot);
      if (ofMember === 'group' || risks.get(member)) continue;
      if (ofMember || isRelay(member, snapshot)) risks.set(member, ofMember);
    }
  }
  return risks;
}

function needOf(id: string, risk: Risk | undefined, snapshot: HomeSnapshot): Need {
  const [exact, domain] = [`home_entity:${id}`, `home_domain:${domainOf(id)}`];
  if (risk) return { keys: [exact] };
  if (isRelay(id, snapshot)) return { keys: [exact], offer: exact };
  return { keys: [exact, domain], offer: SELF_EVIDENT.has(domainOf(id)) ? domain : exact };
}

function titleOf({ action, entities, script, isPlain }: ResolvedCall, snapshot: HomeSnapshot): string {
  const names = someOf(
    entities.map((id) => nameOf(id, snapshot)),
    3,
  );
  if (script) return `Run the script ${nameOf(script, snapshot)}`;
  if (!isPlain) return `Run ${action}${names && ` on ${names}`}`;
  const verb = spoken(action.slice(action.indexOf('.') + 1));
  return `${verb.charAt(0).toUpperCase()}${verb.slice(1)}: ${names}`;
}

export function consentTo(call: ResolvedCall, snapshot: HomeSnapshot): ConsentRequest {
  const { action, target, data, script, isPlain } = call;
  const risks = risksOf(call, snapshot);
  const needs = [...risks].map(([id, risk]) => needOf(id, risk, snapshot));
  if (!isPlain) needs.push({ keys: [`home_action:${action}`, ...(script ? [`home_entity:${script}`] : [])] });

  const reasons = new Set([riskOfAction(action), ...risks.values()].flatMap((risk) => (risk ? REASONS[risk] : [])));
  if (reasons.size === 0 && !isPlain) reasons.add('Only its integration knows what this does.');
  const members = [...new Set([...call.entities, ...call.named].flatMap((id) => membersOf(id, snapshot)))];
  const shown = { action, target, data: Object.keys(data).length > 0 ? data : undefined };
  const text = JSON.stringify(members.length > 0 ? { ...shown, members } : shown, null, 2);
  const title = titleOf(call, snapshot);
  return { kind: 'home_call', title, reasons: [...reasons], detail: { format: 'json', text }, needs };
}
