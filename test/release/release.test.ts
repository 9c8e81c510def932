import { existsSync, globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parseOrigin } from '../../script/release-origin.ts';
import { linkPackages, run, throwawayRepository } from './repository.ts';

const { scratch, folder, git, commit } = await throwawayRepository();
linkPackages(folder);
// Tells set-up that the packages are there.
writeFileSync(join(folder, 'node_modules/.setup-stamp'), await run(folder, 'sha256sum', 'package-lock.json'));
const read = (...path: string[]) => readFileSync(join(...path), 'utf8');
const { version } = JSON.parse(read(folder, 'package.json'));
await commit({
  'second_app/config.yaml': `name: Second\nversion: "${version}"\nimage: stale\n`,
  'second_app/Dockerfile': 'FROM scratch\n',
  'second_app/CHANGELOG.md': `## ${version}\n`,
});
const manifests = globSync('*_app/config.yaml', { cwd: folder }).sort();
const manifestsIn = (cwd: string) => globSync('**/config.{*.,}{yaml,yml,json}', { cwd }).sort();

const release = async (...args: string[]) => JSON.parse(await run(folder, 'script/release', ...args));
const stageApp = (...args: string[]) => run(scratch, join(folder, 'script/stage-app'), ...args);

test.for([
  'git@github.com:Some-One/repo.git',
  'ssh://git@github.com:22/Some-One/repo',
  'https://user:token@github.com/Some-One/repo.git/',
  ' https://GitHub.com/Some-One/repo\n',
])('the remote %j gives the owner and URLs', (remote) => {
  expect(parseOrigin(remote)).toEqual({
    url: 'https://github.com/Some-One/repo',
    owner: 'Some-One',
    imagePrefix: 'ghcr.io/some-one',
  });
});

describe('script/release', () => {
  const elsewhere = ['--repository', 'https://git.example/owner/repo'];

  test('invents no owner and no registry', async () => {
    await expect(release()).rejects.toThrow('Pass --repository');
    await git('remote', 'add', 'origin', '/srv/git/repo.git');
    await expect(release()).rejects.toThrow('Pass --repository');
    await expect(release(...elsewhere)).rejects.toThrow('--image-prefix REGISTRY/OWNER');
  });

  test('plans an image for each App, and a dry run makes no ref', async () => {
    const { apps } = await release(...elsewhere, '--image-prefix', 'images.example/owner', '--dry-run');
    expect(apps).toContainEqual(expect.objectContaining({ image: 'images.example/owner/codex-bridge', context: '.' }));
    expect(apps).toContainEqual(
      expect.objectContaining({ image: 'images.example/owner/second', context: 'second_app' }),
    );
    expect(await git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
  });

  test('commits what HACS and the Supervisor read, and leaves main alone', async () => {
    await git('remote', 'set-url', 'origin', 'git@github.com:Owner/repo.git');
    const head = await git('rev-parse', 'HEAD');
    const { tag } = await release();
    expect([await git('rev-parse', 'HEAD'), await git('status', '--porcelain')]).toEqual([head, '']);

    const tree = join(scratch, 'released');
    await git('clone', '--branch', tag, '.', tree);
    const integration = join(tree, 'custom_components/codex_bridge');
    const url = 'https://github.com/Owner/repo';
    expect(JSON.parse(read(integration, 'manifest.json'))).toMatchObject({
      version,
      codeowners: ['@Owner'],
      documentation: url,
      issue_tracker: `${url}/issues`,
    });
    expect(JSON.parse(read(tree, 'hacs.json'))).toEqual({
      name: 'Codex Bridge',
      homeassistant: expect.stringMatching(/^\d{4}\.\d+\.0$/),
      hide_default_branch: true,
    });
    expect(globSync('panel/panel-*.js', { cwd: integration })).toHaveLength(1);
    expect(read(integration, 'panel/THIRD-PARTY-NOTICES.txt')).toMatch(/^lit-html [^=]+Redistribution and use/m);
    expect(readFileSync(join(integration, 'brand/icon.png')).readUInt32BE(16)).toBe(256);
    expect(manifestsIn(tree)).toEqual(manifests);
    expect(read(tree, 'codex_bridge_app/config.yaml')).toContain('\nimage: "ghcr.io/owner/codex-bridge"\n');
    expect(read(tree, 'second_app/config.yaml').match(/^image:.*/gm)).toEqual(['image: "ghcr.io/owner/second"']);
    expect(read(tree, 'repository.yaml')).toContain(`\nurl: "${url}"\n`);
    expect(read(tree, 'README.md')).toContain('](./docs/guide/install.md)');
  });

  test('makes the next release on top of the last, once every part has the new version', async () => {
    await expect(release()).rejects.toThrow('already released');
    const raise = (paths: string[]) =>
      commit(Object.fromEntries(paths.map((path) => [path, read(folder, path).replace(version, '99.0.0')])));
    await raise(['package.json', 'integration/codex_bridge/manifest.json']);
    await expect(release()).rejects.toThrow(`config.yaml has version ${version}`);
    await raise(manifests);
    await expect(release()).rejects.toThrow('has no section "## 99.0.0"');
    await raise(globSync('*_app/CHANGELOG.md', { cwd: folder }));
    writeFileSync(join(folder, 'unsaved.txt'), '');
    await expect(release()).rejects.toThrow('Commit your changes first');
    await commit();

    await release();
    expect(await git('rev-parse', 'release^')).toBe(await git('rev-parse', `v${version}`));
  });
});

describe('script/stage-app', () => {
  test('writes each App with all that its Dockerfile copies, and no image to pull', async () => {
    writeFileSync(join(folder, 'bridge/untracked-secret'), '');
    await stageApp('local apps');
    const parent = join(scratch, 'local apps');
    expect(manifestsIn(parent)).toEqual(manifests);
    for (const path of manifests) expect(read(parent, path)).not.toMatch(/^image:/m);

    const app = join(parent, 'codex_bridge_app');
    const copied = [...read(app, 'Dockerfile').matchAll(/^COPY (?!--from)(.+) \S+$/gm)].flatMap(([, paths]) =>
      paths.split(' '),
    );
    const needed = [...copied.filter((path) => !path.startsWith('--')), 'apparmor.txt', 'DOCS.md'];
    expect(needed.filter((path) => globSync(join(app, path)).length === 0)).toEqual([]);
    expect(existsSync(join(app, 'bridge/untracked-secret'))).toBe(false);

    // The Dockerfile's own build step.
    linkPackages(app);
    await run(app, 'script/build', 'bridge');
    expect(await run(app, 'node', 'dist/codex-bridge.js', '--version')).toBe(
      JSON.parse(read(app, 'package.json')).version,
    );
  });

  test('writes the integration too, with only a fresh panel, also over an earlier one', async () => {
    const integration = join(scratch, 'both/custom_components/codex_bridge');
    await stageApp('both');
    for (const panel of [join(folder, 'integration/codex_bridge/panel'), join(integration, 'panel')]) {
      mkdirSync(panel, { recursive: true });
      writeFileSync(join(panel, 'panel-STALE.js'), '');
    }
    expect((await stageApp('both')).split('\n')).toContain(integration);
    expect(read(integration, 'manifest.json')).toBe(read(folder, 'integration/codex_bridge/manifest.json'));
    expect(globSync('panel/panel-*.js', { cwd: integration })).toEqual([expect.not.stringContaining('STALE')]);
  });

  test('replaces its own folder, and no other', async () => {
    await stageApp('again', 'second_app');
    writeFileSync(join(scratch, 'again/second_app/stale'), '');
    await stageApp('again', 'second_app');
    expect(existsSync(join(scratch, 'again/second_app/stale'))).toBe(false);

    mkdirSync(join(scratch, 'again/codex_bridge_app'));
    await expect(stageApp('again')).rejects.toThrow('was not staged by this script');
    await expect(stageApp('again', 'third_app')).rejects.toThrow('There is no App called third_app');
  });
});
