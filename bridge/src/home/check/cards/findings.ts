import type { Finding } from '../../../contract/home-insight.ts';
import type { Home, HomeSnapshot } from '../../../link/home.ts';
import { someOf } from '../../model/config.ts';
import { nameOfView, viewsOf } from '../../model/dashboard-parts.ts';
import { dashboardsOf } from '../../model/items.ts';
import { referencesOf } from '../../model/references.ts';
import { finding, quoted } from '../finding.ts';
import { inWords, missingAmong } from '../missing.ts';
import { faultsIn } from './faults.ts';

/** For each view, at most one finding for what it names and one for what cannot be drawn. */
export async function dashboardFindings(home: Home, snapshot: HomeSnapshot): Promise<Finding[]> {
  const views = (await dashboardsOf(home)).flatMap(({ id, name, config: whole }) =>
    viewsOf(whole).map((config, index) => ({
      ...{ config, kind: 'dashboard', part: 'view' as const },
      subject: `${id}/${index}`,
      key: `${id} ${nameOfView(config, index)}`,
      name: `The view ${quoted(nameOfView(config, index))} of ${quoted(name)}`,
    })),
  );
  if (views.length === 0) return [];
  const [missing, faults] = await Promise.all([
    referencesOf(home, views).then((named) => missingAmong(home, snapshot, named)),
    faultsIn(views, home),
  ]);
  return views.flatMap(({ subject, key, name }, at) => {
    const gone = inWords(missing[at] ?? []);
    const broken = [...new Set(faults[at]?.flatMap(({ grade, text }) => (grade === 'unknown' ? [] : text)))];
    const found: Finding[] = [];
    if (gone.length > 0) {
      const words = {
        title: `${name} shows something that is missing`,
        detail: `Its cards use the ${someOf(gone)}, which Home Assistant does not have.`,
        prompt: `The dashboard view ${subject} uses the missing ${someOf(gone)}. Find what it should use, and propose a fix.`,
      };
      found.push(finding('broken_reference', ['dashboard', key, ...gone], { subject, ...words }));
    }
    if (broken.length > 0) {
      const detail = broken.slice(0, 3).join(' ') + (broken.length > 3 ? ` And ${broken.length - 3} more.` : '');
      const prompt = `Part of the dashboard view ${subject} cannot be shown. ${detail} Propose a fix.`;
      const title = `${name} cannot be shown in full`;
      found.push(finding('never_works', ['dashboard', key, ...broken], { subject, title, detail, prompt }));
    }
    return found;
  });
}
