import { stateFolder, stopWith } from '../../../dev/stack/parts.ts';
import { startBareSide } from '../bare-side.ts';
import { startBridgeSide, throughHomeAssistant } from '../bridge-side.ts';
import { startLinked } from '../linked.ts';
import type { Side } from '../measure.ts';
import { pacedReply } from '../paced.ts';
import { type Report, ratioRow } from '../report.ts';
import { alternate, percentile } from '../samples.ts';

const REPLIES = 4;
const DELTAS = 250;

export default (async (add, parts) => {
  const { model, bridge, socket } = await startLinked(parts);
  const sampler = async (side: Side) => {
    const prompt = await side.loadedChat();
    return () => pacedReply(model, prompt, DELTAS);
  };
  const { bare, direct, linked } = await alternate(REPLIES, {
    bare: await sampler(stopWith(parts, await startBareSide(model, stateFolder(parts)))),
    direct: await sampler(stopWith(parts, await startBridgeSide(model))),
    linked: await sampler(await throughHomeAssistant(bridge, socket)),
  });
  const row = (title: string, replies: number[][], share: number, target?: number) =>
    add(ratioRow(title, 'ms', percentile(bare.flat(), share), percentile(replies.flat(), share), target));
  row('Delta latency at 50 a second, p50', direct, 0.5, 3);
  row('Delta latency at 50 a second, p99', direct, 0.99, 5);
  row('Delta latency through HA, p50', linked, 0.5);
  row('Delta latency through HA, p99', linked, 0.99);
}) satisfies Report;
