export const percentile = (values: number[], share: number) =>
  values.toSorted((a, b) => a - b)[Math.floor(values.length * share)] ?? Number.NaN;

export const median = (values: number[]) => percentile(values, 0.5);

export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** Gives each side's samples. The sides take turns to go first, so that drift and left-over work fall on all alike. */
export async function alternate<Name extends string, Sample>(
  rounds: number,
  samplers: Record<Name, () => Promise<Sample>>,
): Promise<Record<Name, Sample[]>> {
  const sides = Object.entries<() => Promise<Sample>>(samplers).map(([name, take]) => ({
    name,
    take,
    samples: [] as Sample[],
  }));
  for (let round = 0; round < rounds; round += 1) {
    for (const { take, samples } of round % 2 ? sides : sides.toReversed()) samples.push(await take());
  }
  return Object.fromEntries(sides.map(({ name, samples }) => [name, samples])) as Record<Name, Sample[]>;
}
