import type { Feature } from '../feature/feature.ts';
import type { ReporterParts } from './reporter.ts';
import { EntityReporter } from './reporter.ts';

export const entitiesFeature: Feature<ReporterParts> = {
  open({ feed, runtime, account, turns, inbox, lastCheckup, scheduleStates }) {
    const reporter = new EntityReporter({ feed, runtime, account, turns, inbox, lastCheckup, scheduleStates });
    return {
      link: [{ watch: (send) => reporter.watch(send) }],
      start() {
        reporter.start();
        return () => reporter.stop();
      },
    };
  },
};
