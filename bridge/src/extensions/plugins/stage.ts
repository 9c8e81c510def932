import { isUtf8 } from 'node:buffer';
import { hash } from 'node:crypto';
import { basename, dirname } from 'node:path';
import type { ErrorCode } from '../../contract/error-codes.ts';
import type { PluginReview } from '../../contract/extensions.ts';
import { Refusal } from '../../contract/refusal.ts';
import { isPlainName } from '../../files/confined.ts';
import { scanLongText } from '../../gate/scan/rules.ts';
import { MIB } from '../../workspaces/quota.ts';
import { parseSkill } from '../skill-file.ts';
import { jsonOf, MANIFEST, MANIFESTS, Manifest } from './catalogue.ts';
import type { Repository } from './repository.ts';
import { cleanManifest, isManifest, type Reason, reasonsInManifest, reasonToStrip, warningsOf } from './strip.ts';

const MAX_FILES = 2000;
const MAX_BYTES = 20 * MIB;
const MAX_SHOWN_BYTES = 2 * MIB;

interface StagedFile {
  path: string;
  content: Buffer;
  executable: boolean;
}

export type StagedPlugin = Awaited<ReturnType<typeof stagePlugin>>;

const isSkill = ({ path }: StagedFile) => basename(path) === 'SKILL.md';

/** Makes, in memory, the stripped copy that is reviewed and then installed. */
export async function stagePlugin(
  repository: Repository,
  folder: string,
  listed: Record<'name' | 'description', string>,
) {
  const entries = [...(await repository.entries(folder)).values()].filter(({ kind }) => kind !== 'folder');
  const plain = entries.filter(({ kind, path }) => kind === 'file' && path.split('/').every(isPlainName));
  if (plain.length > MAX_FILES || plain.reduce((sum, { size }) => sum + size, 0) > MAX_BYTES) {
    throw new Refusal(413, 'plugin_too_large', 'This plugin has more than 2,000 files or 20 MiB, which is too much.');
  }
  const reasons: Reason[] = plain.length < entries.length ? ['links_stripped'] : [];
  const files: StagedFile[] = [];
  const manifests = new Map<string, ReturnType<typeof Manifest.parse>>();
  for (const file of await repository.withContents(plain)) {
    const reason = await reasonToStrip(file.path, String(file.content));
    if (reason) reasons.push(reason);
    else if (isManifest(file.path))
      manifests.set(file.path, Manifest.safeParse(jsonOf(file.content)).data ?? Manifest.parse({}));
    else files.push(file);
  }
  reasons.push(...[...manifests.values()].flatMap(reasonsInManifest));
  const own = MANIFESTS.map((path) => manifests.get(path)).find(Boolean);
  const about = { name: listed.name, version: own?.version ?? '', description: own?.description || listed.description };
  files.push({ path: MANIFEST, content: Buffer.from(cleanManifest(about)), executable: false });
  const parts = files.map(({ path, content, executable }) => [path, hash('sha256', content), executable]);
  return { ...about, files, warnings: warningsOf(reasons), hash: hash('sha256', JSON.stringify(parts)) };
}

export const hasSkills = ({ files }: StagedPlugin) => files.some(isSkill);

export async function reviewOf(plugin: StagedPlugin): Promise<PluginReview> {
  let room = MAX_SHOWN_BYTES;
  const skillsFirst = plugin.files.toSorted((a, b) => Number(isSkill(b)) - Number(isSkill(a)));
  const files = skillsFirst.map(({ path, content }) => {
    const shown = content.length <= room && isUtf8(content) && !content.includes(0);
    if (shown) room -= content.length;
    return { path, size: content.length, text: shown ? new TextDecoder().decode(content) : null };
  });
  const warnings = [...plugin.warnings];
  const warn = (code: ErrorCode, message: string) => warnings.push({ code, message });
  if (!hasSkills(plugin)) warn('no_skills', 'It has no skills, so there is nothing that Codex could use here.');
  if (files.some(({ text }) => text === null)) warn('files_not_shown', 'Some files are not text, or too long to show.');
  for (const { path, text } of files) {
    const reasons = text ? (await scanLongText(text)).reasons : [];
    if (reasons.length > 0) warn('suspicious_text', `Read ${path} with care. ${reasons.join(' ')}`);
  }
  const skills = plugin.files.filter(isSkill).map(async ({ path, content }) => {
    const { name, description } = await parseSkill(new TextDecoder().decode(content));
    return { name: name || basename(dirname(`${plugin.name}/${path}`)), description };
  });
  return { ...plugin, files, warnings, skills: await Promise.all(skills) };
}
