import type { Finding } from '../../../contract/home-insight.ts';
import type { HomeSnapshot } from '../../../link/home.ts';
import { allItems, type Sources, whereIs } from '../../model/items.ts';
import { clip } from '../../results.ts';
import { finding, quoted } from '../finding.ts';
import { presentHome } from './slip.ts';
import { slipsIn } from './slips.ts';
import { peerOf, Twins } from './twins.ts';

/** So that no request outgrows the link, however large the home. */
const ITEMS_AT_ONCE = 500;

/** Review's checks, on what is already in the home. What is missing is a broken reference, and is left to those. */
export async function slipFindings(sources: Sources, snapshot: HomeSnapshot): Promise<Finding[]> {
  const { items } = await allItems(sources, snapshot);
  const prospect = presentHome(
    snapshot,
    items.map(({ text }) => text),
  );
  const found = [];
  for (let done = 0; done < items.length; done += ITEMS_AT_ONCE) {
    found.push(...(await slipsIn(items.slice(done, done + ITEMS_AT_ONCE), sources.home, prospect)));
  }
  const twins = new Twins();
  const findings: Finding[] = [];
  for (const [index, item] of items.entries()) {
    const peer = peerOf(item, snapshot);
    const all = [...(found[index] ?? []), ...twins.slipsOf(peer)];
    twins.add(peer);
    const slips = all.filter(({ grade, isMissing }) => grade !== 'passing' && !isMissing);
    if (slips.length === 0) continue;
    const about = [
      item.kind,
      item.ref.startsWith('@') ? item.name : item.ref,
      JSON.stringify(slips.map((slip) => slip.about)),
    ];
    const isSure = slips.some(({ grade }) => grade === 'certain');
    findings.push(
      finding('never_works', about, {
        subject: item.entity_id ?? item.ref,
        title: `${quoted(item.name)} ${isSure ? 'has a part that can never work' : 'may not work as meant'}`,
        detail: clip([...new Set(slips.map(({ text }) => text))].join(' '), 1000),
        // The detail quotes what devices and authors wrote, so the model reads it as a tool's output.
        prompt: `The ${item.kind} ${item.entity_id ?? quoted(item.name)} (${whereIs(item)}) loads, but does not do what it says. Read what home_problems says of it, and propose a fix.`,
      }),
    );
  }
  return findings;
}
