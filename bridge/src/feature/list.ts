import type { Wording } from '../audit/actions.ts';
import type { Schema } from '../store/migrate.ts';
import type { WorkerKind } from '../workers/kind.ts';
import type { Allowed, Contribution, Feature } from './feature.ts';

/** Features in the order in which they open. A need that neither the core nor an earlier one meets is a type error. */
export class FeatureList<Core extends object, Given = Core> {
  readonly #features: Feature<never>[];

  constructor(features: Feature<never>[] = []) {
    this.#features = features;
  }

  with<Gives>(feature: Feature<Given, Gives>): FeatureList<Core, Given & Gives> {
    return new FeatureList([...this.#features, feature]);
  }

  get schemas(): Schema[] {
    return this.#features.flatMap(({ schemas = [] }) => schemas);
  }

  get auditWords(): Wording[] {
    return this.#features.flatMap(({ auditWords }) => auditWords ?? []);
  }

  /** Loads only the kinds that are switched on. */
  async workerKinds(allowed: Allowed): Promise<WorkerKind[]> {
    const kinds = await Promise.all(this.#features.map(({ workerKind }) => workerKind?.(allowed)));
    return kinds.filter((kind) => kind !== undefined);
  }

  async open(core: Core, opened: AsyncDisposableStack): Promise<Contribution[]> {
    const contributions: Contribution[] = [];
    const given = { ...core };
    for (const feature of this.#features) {
      // `with` has checked the needs.
      const { gives, ...contribution } = await feature.open(given as never);
      if (contribution.close) opened.defer(contribution.close);
      Object.assign(given, gives);
      contributions.push(contribution);
    }
    return contributions;
  }
}
