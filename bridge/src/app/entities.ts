import type { Checkup } from '../checkup/checkup.ts';
import { EntityReporter, type ReporterParts } from '../entities/reporter.ts';

interface Parts extends Omit<ReporterParts, 'lastCheckup'> {
  started: AsyncDisposableStack;
  checkup: Checkup;
}

export function wireEntities(parts: Parts): EntityReporter {
  const reporter = new EntityReporter({
    ...parts,
    lastCheckup: () => parts.checkup.reports()[0],
  });
  parts.started.defer(() => reporter.stop());
  return reporter;
}
