import type { InstructionSource } from '../chats/turn-context.ts';
import type { Log } from '../contract/log.ts';
import { InstructionFiles } from '../extensions/instructions.ts';
import { type MarketplaceParts, Marketplaces } from '../extensions/plugins/marketplaces.ts';
import { Plugins } from '../extensions/plugins/plugins.ts';
import { ProjectSkills, type SkillParts } from '../extensions/skills.ts';

interface Parts extends SkillParts, MarketplaceParts {
  log: Log;
  instructionSources: InstructionSource[];
}

export function wireExtensions(parts: Parts) {
  const instructionFiles = new InstructionFiles(parts);
  parts.instructionSources.unshift(instructionFiles.global);
  const projectSkills = new ProjectSkills(parts);
  const marketplaces = new Marketplaces(parts);
  return {
    projectSkills,
    marketplaces,
    plugins: new Plugins({ ...parts, projectSkills, marketplaces }),
    instructionFiles,
  };
}
