// What a person is shown. Titles name only the site, since they reach phones and the audit log.
import type { GrantKind } from '../gate/grants.ts';
import type { ConsentRequest, Need } from '../gate/tool.ts';
import type { Target } from './page.ts';
import { isWeb, type Sites, siteOf } from './sites.ts';

const KIND = 'browser_site';
const PICTURE = 'The site draws this picture and names its own buttons, so approve only if you trust it.';

export const needOf = (site: string): Need => ({ keys: [`${KIND}:${site}`], offer: `${KIND}:${site}` });

export const siteGrants = (sites: Sites): GrantKind => ({
  kind: KIND,
  describe(site) {
    try {
      return siteOf(sites.parse(site)) === site && /^[\w.-]+$/.test(site) ? `Open pages on ${site}` : undefined;
    } catch {
      return undefined;
    }
  },
});

export function consentToOpen(url: URL): ConsentRequest {
  const site = siteOf(url);
  const reasons = [
    'The site sees the whole address below, so check that it holds nothing private.',
    'Until this reply ends, Codex may then open other pages on this site.',
  ];
  const detail = { format: 'text', text: url.href } as const;
  return { kind: 'browser_open', title: `Open ${site}`, reasons, detail, needs: [needOf(site)] };
}

/** The site to which acting on the target leads, or else the one that it is on. */
export function siteAfter({ destination, url }: Target): string {
  const found = [URL.parse(destination), URL.parse(url)].find(isWeb);
  return found ? siteOf(found) : '';
}

const nameOf = ({ role, name }: Target) => `the ${role}${name && ` “${name}”`}`;

function consentToAct(verb: string, target: Target, steps: string[], goes: boolean, image: string): ConsentRequest {
  const site = siteAfter({ ...target, destination: '' }) || 'a page';
  const leads = goes && isWeb(URL.parse(target.destination));
  const lines = [...steps, '', `Page: ${target.url}`, ...(leads ? [`Leads to: ${target.destination}`] : [])];
  const reasons = [PICTURE];
  if (leads && siteAfter(target) !== site) reasons.unshift(`This leads to another site, ${siteAfter(target)}.`);
  const detail = { format: 'text', text: lines.join('\n') } as const;
  return { kind: 'browser_action', title: `${verb} on ${site}`, reasons, detail, image };
}

export const consentToClick = (target: Target, image: string) =>
  consentToAct('Click', target, [`Click ${nameOf(target)}`], true, image);

export interface Entry {
  target: Target;
  text: string;
}

export function consentToType(entries: Entry[], last: Target, submit: boolean, image: string): ConsentRequest {
  const steps = entries.map(({ target, text }) => `Set ${nameOf(target)} to ${JSON.stringify(text)}`);
  if (submit) steps.push('Send the form');
  return consentToAct(submit ? 'Fill in and send a form' : 'Fill in a form', last, steps, submit, image);
}
