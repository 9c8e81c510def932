// A chat's first turn in a project with five skills, against one with none. Each project is new, so nothing is cached.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../../../bridge/src/contract/chats.ts';
import { startModel } from '../../../dev/service/model.ts';
import { stopWith } from '../../../dev/stack/parts.ts';
import { startBridgeSide } from '../bridge-side.ts';
import { type Report, ratioRow } from '../report.ts';
import { alternate, median } from '../samples.ts';

const SKILLS = ['heating', 'lighting', 'watering', 'shopping', 'holidays'];

export default (async (add, parts) => {
  const model = stopWith(parts, await startModel());
  const { bridge, newChat } = stopWith(parts, await startBridgeSide(model));
  let projects = 0;
  async function firstTurn(skills: string[]): Promise<number> {
    const name = `Project ${++projects}`;
    const project = await bridge.post<Project>('/v1/projects', { name });
    for (const skill of skills) {
      const folder = join(project.workspace, '.agents/skills', skill);
      mkdirSync(folder, { recursive: true });
      writeFileSync(
        join(folder, 'SKILL.md'),
        `---\nname: ${skill}\ndescription: All about ${skill}.\n---\nTake care.\n`,
      );
    }
    const text = `Say something in ${name}.`;
    const { totalMs } = await (await newChat({ project_id: project.id }))(text);
    const told = model.requestsFor(text).at(-1)?.raw;
    for (const skill of skills) assert(told?.includes(`${skill}/SKILL.md`), `The model was not told of ${skill}`);
    return totalMs;
  }
  const { none, five } = await alternate(11, { none: () => firstTurn([]), five: () => firstTurn(SKILLS) });
  add(ratioRow('A first turn with five workspace skills, against none', 'ms', median(none), median(five), 1.5));
}) satisfies Report;
