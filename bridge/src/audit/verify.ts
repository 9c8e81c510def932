import { type Link, type Segments, unseal } from './chain.ts';
import type { Head } from './head.ts';

/**
 * Says what is wrong with the log, if anything. Entries past the head are sound if they continue the chain: a kill
 * before the head's update leaves one, and a hot backup copies the log later than the database.
 */
export async function findDamage(segments: Segments, head: Head): Promise<string | undefined> {
  let last: Link | undefined;
  let expected = head.start;
  for (const segment of segments.list().filter((first) => first >= head.start)) {
    for (const line of await segments.lines(segment)) {
      const link = unseal(line);
      if (!link) return `Entry ${expected} was edited.`;
      if (link.seq !== expected) return `Entry ${expected} is missing or out of place.`;
      const rewritten = (last && link.prev !== last.hash) || (link.seq === head.seq && link.hash !== head.hash);
      if (rewritten) return `The log was rewritten at or before entry ${expected}.`;
      last = link;
      expected++;
    }
  }
  return expected <= head.seq ? `The log stops before entry ${expected}, but should reach ${head.seq}.` : undefined;
}
