// Most models are listed as working only through scripts, and Codex then sends 9 kB on how to write one, also to a
// thread that has no tools. A catalogue of the thread's own can list the same model without that.
import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { replacePrivateFile } from '../files/private.ts';
import type { Paths } from '../settings/paths.ts';
import { MODEL_CACHE } from './configuration.ts';

interface Catalogue {
  models: { slug: string }[];
}

const LISTING_MS = 120_000;

const BARE = {
  tool_mode: 'direct',
  apply_patch_tool_type: null,
  experimental_supported_tools: [],
  supports_search_tool: false,
  base_instructions: '',
  model_messages: null,
};

/** What OpenAI last told Codex. It is missing until then, and may be half written. */
const fetched = (codexHome: string): Promise<Catalogue> =>
  readFile(join(codexHome, MODEL_CACHE), 'utf8')
    .then(JSON.parse)
    .catch(() => ({ models: [] }));

/** What this Codex was built with, and uses until OpenAI says otherwise. The command neither signs in nor dials. */
async function bundled({ codexTemp }: Paths, packageFolder: string): Promise<Catalogue> {
  const options = {
    cwd: codexTemp,
    env: { CODEX_HOME: codexTemp },
    timeout: LISTING_MS,
    maxBuffer: Number.POSITIVE_INFINITY,
  };
  const codex = join(packageFolder, 'bin/codex');
  return JSON.parse((await promisify(execFile)(codex, ['debug', 'models', '--bundled'], options)).stdout);
}

/** The path of a catalogue that lists only `model`, with no tools. Nothing for a model that Codex does not list. */
export async function bareCatalogue(paths: Paths, packageFolder: string, model: string): Promise<string | undefined> {
  const find = ({ models }: Catalogue) => models.find(({ slug }) => slug === model);
  const listed = find(await fetched(paths.codexHome)) ?? find(await bundled(paths, packageFolder));
  if (!listed) return undefined;
  const path = join(paths.codexHome, `bare-${encodeURIComponent(model)}.json`);
  replacePrivateFile(path, JSON.stringify({ models: [{ ...listed, ...BARE }] }));
  return path;
}
