// Writes the folders that are installed by hand: the Apps and the integration.
import * as fs from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import {
  type App,
  copyTracked,
  INSTALLED_INTEGRATION,
  listApps,
  runScript,
  setYamlKeys,
  writeIntegration,
} from './release-tree.ts';

const USAGE = `Usage: script/stage-app DIR [APP...]
Writes every App and the integration into DIR, or only the Apps that are named.`;
const NEXT = `Copy codex_bridge_app into Home Assistant's folder for local Apps, and custom_components into its
configuration folder. Then restart Home Assistant.`;
const MARKER = '.staged';
// The Supervisor takes any config.yaml for one more App, and shows a README as the App's description.
const NOT_SOURCE = /^(\.github\/|dev\/|docs\/|test\/|README\.md$|repository\.yaml$)|(^|\/)config\.(.*\.)?(ya?ml|json)$/;

function makeEmpty(target: string): void {
  fs.rmSync(target, { recursive: true, force: true });
  fs.mkdirSync(target, { recursive: true });
  fs.writeFileSync(join(target, MARKER), 'script/stage-app wrote this folder, and replaces it when run again.\n');
}

/** The Supervisor sees nothing outside an App's folder, so the source goes in. */
function writeApp({ folder, context }: App, target: string): void {
  if (context !== folder) copyTracked(context, target, NOT_SOURCE);
  copyTracked(folder, target);
  setYamlKeys(join(target, 'config.yaml'), { image: null });
}

await runScript(async () => {
  const { values, positionals } = parseArgs({
    options: { help: { type: 'boolean', short: 'h' } },
    allowPositionals: true,
  });
  const [destination, ...named] = positionals;
  if (values.help) return console.log(USAGE);
  if (!destination) throw new Error(USAGE);
  const parent = resolve(destination);
  process.chdir(dirname(import.meta.dirname));

  const apps = listApps();
  const folders = apps.map(({ folder }) => folder);
  const unknown = named.find((name) => !folders.includes(name));
  if (unknown !== undefined) throw new Error(`There is no App called ${unknown}. Choose from: ${folders.join(', ')}`);
  const parts = apps
    .filter(({ folder }) => named.length === 0 || named.includes(folder))
    .map((app) => ({ folder: app.folder, write: (target: string): unknown => writeApp(app, target) }));
  if (named.length === 0) parts.push({ folder: INSTALLED_INTEGRATION, write: writeIntegration });
  const foreign = parts
    .map(({ folder }) => join(parent, folder))
    .find((target) => fs.existsSync(target) && !fs.existsSync(join(target, MARKER)));
  if (foreign) throw new Error(`${foreign} exists and was not staged by this script. Move it, or name another folder.`);

  for (const { folder, write } of parts) {
    const target = join(parent, folder);
    makeEmpty(target);
    await write(target);
    console.log(target);
  }
  if (named.length === 0) console.error(NEXT);
});
