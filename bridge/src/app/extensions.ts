import type { Log } from '../contract/log.ts';
import { InstructionFiles } from '../extensions/instructions.ts';
import { type MarketplaceParts, Marketplaces } from '../extensions/plugins/marketplaces.ts';
import { Plugins } from '../extensions/plugins/plugins.ts';
import { ProjectSkills, type SkillParts } from '../extensions/skills.ts';

export function wireExtensions(parts: SkillParts & MarketplaceParts & { log: Log }) {
  const projectSkills = new ProjectSkills(parts);
  const marketplaces = new Marketplaces(parts);
  return {
    projectSkills,
    marketplaces,
    plugins: new Plugins({ ...parts, projectSkills, marketplaces }),
    instructionFiles: new InstructionFiles(parts),
  };
}
