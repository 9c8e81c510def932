// Most models are listed as working only through scripts, and Codex then sends 9 kB on how to write one, also to a
// thread that has no tools. A catalogue of the thread's own can list the same model without that.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { replacePrivateFile } from '../files/private.ts';

interface Catalogue {
  models: { slug: string }[];
}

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
  readFile(join(codexHome, 'models_cache.json'), 'utf8')
    .then(JSON.parse)
    .catch(() => ({ models: [] }));

/** The path of a catalogue that lists only `model`, with no tools. Nothing for a model that Codex does not list. */
export async function bareCatalogue(codexHome: string, model: string): Promise<string | undefined> {
  const { default: bundled } = await import('./generated/bundled-models.json', { with: { type: 'json' } });
  const listed = [...(await fetched(codexHome)).models, ...bundled.models].find(({ slug }) => slug === model);
  if (!listed) return undefined;
  const path = join(codexHome, `bare-${encodeURIComponent(model)}.json`);
  replacePrivateFile(path, JSON.stringify({ models: [{ ...listed, ...BARE }] }));
  return path;
}
