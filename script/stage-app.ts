// Writes App folders that the Supervisor can build. It sees nothing outside an App's folder, so the source goes in.
import * as fs from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { type App, copyTracked, listApps, runScript, setYamlKeys } from './release-tree.ts';

const USAGE = 'Usage: script/stage-app DIR [APP...]\nWrites DIR/APP for each App named, or for all.';
const MARKER = '.staged';
// The Supervisor takes any config.yaml for one more App, and shows a README as the App's description.
const NOT_SOURCE = /^(\.github\/|dev\/|docs\/|test\/|README\.md$|repository\.yaml$)|(^|\/)config\.(.*\.)?(ya?ml|json)$/;

function stage({ folder, context }: App, target: string): void {
  fs.rmSync(target, { recursive: true, force: true });
  fs.mkdirSync(target, { recursive: true });
  fs.writeFileSync(join(target, MARKER), 'script/stage-app wrote this folder, and replaces it when run again.\n');
  if (context !== folder) copyTracked(context, target, NOT_SOURCE);
  copyTracked(folder, target);
  setYamlKeys(join(target, 'config.yaml'), { image: null });
}

await runScript(() => {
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
  const chosen = apps.filter(({ folder }) => named.length === 0 || named.includes(folder));
  const foreign = chosen
    .map(({ folder }) => join(parent, folder))
    .find((target) => fs.existsSync(target) && !fs.existsSync(join(target, MARKER)));
  if (foreign) throw new Error(`${foreign} exists and was not staged by this script. Move it, or name another folder.`);

  for (const app of chosen) {
    stage(app, join(parent, app.folder));
    console.log(join(parent, app.folder));
  }
});
