// Commits the tree that HACS and the Supervisor read to the branch `release`, and tags it. It pushes nothing.
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { parse } from 'yaml';
import { type Origin, parseOrigin } from './release-origin.ts';
import {
  type App,
  copyTracked,
  git,
  INSTALLED_INTEGRATION,
  INTEGRATION,
  listApps,
  runScript,
  setYamlKeys,
  writeIntegration,
} from './release-tree.ts';

const USAGE = `Usage: script/release [--repository URL] [--image-prefix REGISTRY/OWNER] [--dry-run]

  --repository URL      default: the remote called origin
  --image-prefix NAME   default for a repository on GitHub: its owner's container registry
  --dry-run             check and print the plan, and commit nothing`;
const BRANCH = 'release';

type PublishedApp = App & { image: string };

const read = (path: string) => fs.readFileSync(path, 'utf8');
const writeJson = (path: string, value: unknown) => fs.writeFileSync(path, `${JSON.stringify(value, null, 2)}\n`);
const commitAt = (ref: string) => git(['for-each-ref', '--format=%(objectname)', ref]);

function checkReleasable(version: string, apps: App[]): void {
  if (git(['status', '--porcelain'])) throw new Error('Commit your changes first: a release is made from HEAD.');
  if (commitAt(`refs/tags/v${version}`)) throw new Error(`v${version} is already released. Raise the version.`);
  const manifests = [`${INTEGRATION}/manifest.json`, ...apps.map(({ folder }) => `${folder}/config.yaml`)];
  for (const path of manifests) {
    const stated = read(path).match(/^(?: {2}"version"|version): *["']?([^"'\s]+)/m)?.[1];
    if (stated !== version) throw new Error(`${path} has version ${stated}, but package.json has ${version}.`);
  }
  for (const path of apps.map(({ folder }) => `${folder}/CHANGELOG.md`)) {
    if (!read(path).split(/\r?\n/).includes(`## ${version}`))
      throw new Error(`${path} has no section "## ${version}".`);
  }
}

async function addIntegration(tree: string, { url, owner }: Origin): Promise<void> {
  const folder = join(tree, INSTALLED_INTEGRATION);
  await writeIntegration(folder);

  const { domain, name, ...rest } = JSON.parse(read(`${INTEGRATION}/manifest.json`));
  const fields = { ...rest, codeowners: [`@${owner}`], documentation: url, issue_tracker: `${url}/issues` };
  // hassfest wants the domain, the name, and then the alphabet.
  const sorted = Object.entries(fields).sort(([a], [b]) => (a < b ? -1 : 1));
  writeJson(join(folder, 'manifest.json'), { domain, name, ...Object.fromEntries(sorted) });

  const { homeassistant } = parse(read('codex_bridge_app/config.yaml'));
  writeJson(join(tree, 'hacs.json'), { name, homeassistant, hide_default_branch: true });
}

function addApps(tree: string, { url, owner }: Origin, apps: PublishedApp[]): void {
  fs.cpSync('repository.yaml', join(tree, 'repository.yaml'));
  setYamlKeys(join(tree, 'repository.yaml'), { url, maintainer: owner });
  for (const { folder, image } of apps) {
    copyTracked(folder, join(tree, folder));
    setYamlKeys(join(tree, folder, 'config.yaml'), { url, image });
  }
}

function addManual(tree: string): void {
  copyTracked('docs', join(tree, 'docs'));
  for (const path of fs.globSync(['SECURITY.md', 'LICEN[CS]E*'])) fs.cpSync(path, join(tree, path));
  // HACS follows a relative link only if it starts with `./`.
  fs.writeFileSync(join(tree, 'README.md'), read('README.md').replace(/\]\((?![a-z]+:|[#./])/g, '](./'));
}

/** Uses an index of its own, so the checkout is untouched. */
function commitTree(tree: string, index: string, tag: string): string {
  const env = { GIT_INDEX_FILE: index, GIT_WORK_TREE: tree, GIT_DIR: git(['rev-parse', '--absolute-git-dir']) };
  git(['-C', tree, 'add', '--all', '--force'], env);
  // What was published comes first, so that the push is a fast-forward.
  const previous = commitAt(`refs/remotes/origin/${BRANCH}`) || commitAt(`refs/heads/${BRANCH}`);
  const message = `Release ${tag}\n\nBuilt from ${git(['rev-parse', 'HEAD'])}.`;
  const commit = git(['commit-tree', git(['write-tree'], env), ...(previous ? ['-p', previous] : []), '-m', message]);
  git(['branch', '--force', BRANCH, commit]);
  git(['update-ref', `refs/tags/${tag}`, commit, '']);
  return commit;
}

await runScript(async () => {
  const { values } = parseArgs({
    options: {
      repository: { type: 'string' },
      'image-prefix': { type: 'string' },
      'dry-run': { type: 'boolean' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (values.help) return console.log(USAGE);
  const remote = values.repository ?? git(['config', '--default', '', '--get', 'remote.origin.url']);
  const origin = parseOrigin(remote, values['image-prefix']);
  const { version } = JSON.parse(read('package.json'));
  const apps = listApps().map((app) => ({ ...app, image: `${origin.imagePrefix}/${app.name}` }));
  checkReleasable(version, apps);
  const plan = { version, tag: `v${version}`, branch: BRANCH, url: origin.url, apps };
  if (values['dry-run']) return console.log(JSON.stringify(plan));

  using scratch = fs.mkdtempDisposableSync(join(tmpdir(), 'codex-bridge-release-'));
  const tree = join(scratch.path, 'tree');
  await addIntegration(tree, origin);
  addApps(tree, origin, apps);
  addManual(tree);
  console.log(JSON.stringify({ ...plan, commit: commitTree(tree, join(scratch.path, 'index'), plan.tag) }));
});
