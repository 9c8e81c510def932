// Builds the named targets (default: all) if their inputs have changed. script/build holds the lock.
// Tests may be running from the outputs, so files are replaced by rename and old chunks stay for a while.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { bundleNotices, codexNotice, NOTICES_FILE } from './notices.ts';

const DIST = 'dist';
const STAMPS = '.cache/build';
const PROTOCOL = 'bridge/src/codex/generated';
const LARGE_CHUNK = 100_000;
const KEEP_OLD_CHUNKS_MS = 3_600_000;
/** Fastify wants these only for JSON Schema and for `inject`. Their source would stay in memory all the same. */
const UNUSED = {
  external: ['@fastify/ajv-compiler', '@fastify/fast-json-stringify-compiler', 'light-my-request'],
  alias: { 'readable-stream': 'node:stream' },
};

interface Target {
  inputs: string[];
  output: string;
  build(): unknown;
}

const targets: Record<string, Target> = {
  protocol: { inputs: ['node_modules/@openai/codex/package.json'], output: PROTOCOL, build: generateProtocol },
  bridge: {
    inputs: [
      'bridge/src/**/*',
      'codex_host_access_app/service/wire.ts',
      'integration/codex_bridge/home/secret_rules.json',
      'package.json',
      'package-lock.json',
      'script/{build,bundle,notices}.ts',
      'script/licences/*',
    ],
    output: join(DIST, 'codex-bridge.js'),
    build: bundleBridge,
  },
  panel: {
    inputs: ['panel/**/*', 'bridge/src/{figures,text}/*', 'package-lock.json', 'script/notices.ts'],
    output: 'integration/codex_bridge/panel',
    build: async () => (await import('../panel/build.ts')).buildPanel(),
  },
};

function generateProtocol() {
  const scratch = fs.mkdtempSync(join(STAMPS, 'protocol-'));
  const types = join(scratch, 'types');
  // A home of its own keeps the developer's Codex configuration out of the build.
  const env = { ...process.env, CODEX_HOME: fs.realpathSync(scratch) };
  execFileSync('node_modules/.bin/codex', ['app-server', 'generate-ts', '--experimental', '--out', types], { env });
  fs.rmSync(PROTOCOL, { recursive: true, force: true });
  fs.cpSync(types, PROTOCOL, { recursive: true });
  fs.rmSync(scratch, { recursive: true });
}

/** One character beyond Latin-1 doubles the memory that a chunk's source takes, and esbuild escapes none in a pattern. */
function warnOfWideText(code: string): void {
  const [wide] = (code.length > LARGE_CHUNK && /[\u0100-\uffff].{0,40}/.exec(code)) || [];
  if (wide) console.error(`To save memory, write the first character of this as an escape: ${wide}`);
}

async function bundleBridge() {
  const { bundle } = await import('./bundle.ts');
  const { files, metafile } = await bundle({ 'codex-bridge': 'bridge/src/cli/entry.ts' }, DIST, UNUSED);
  for (const { code } of files) warnOfWideText(code);
  fs.mkdirSync(DIST, { recursive: true });
  fs.writeFileSync(join(DIST, NOTICES_FILE), bundleNotices(metafile, '.', codexNotice()));
  // The entry goes last, so that it never names a chunk that is not there yet.
  const isEntry = ({ path }: { path: string }) => Number(path.endsWith('/codex-bridge.js'));
  for (const { path, code } of files.toSorted((a, b) => isEntry(a) - isEntry(b))) {
    fs.writeFileSync(`${path}.new`, code);
    fs.renameSync(`${path}.new`, path);
  }
  for (const path of fs.globSync(`${DIST}/*.js`)) {
    if (Date.now() - fs.statSync(path).mtimeMs > KEEP_OLD_CHUNKS_MS) fs.rmSync(path);
  }
}

function fingerprint(inputs: string[]): string {
  const hash = createHash('sha256');
  for (const path of fs.globSync(inputs, { exclude: [PROTOCOL, '**/*.test.ts'] }).sort()) {
    const stat = fs.statSync(path, { throwIfNoEntry: false });
    if (stat?.isFile()) hash.update(`${path} ${stat.size} ${stat.mtimeMs}\n`);
  }
  return hash.digest('hex');
}

async function buildIfStale(name: string, { inputs, output, build }: Target) {
  const stamp = join(STAMPS, name);
  const current = fingerprint(inputs);
  if (fs.existsSync(output) && fs.existsSync(stamp) && fs.readFileSync(stamp, 'utf8') === current) return;
  console.error(`Building the ${name}`);
  await build();
  fs.writeFileSync(stamp, current);
}

const named = process.argv.slice(2);
for (const name of named.length > 0 ? named : Object.keys(targets)) {
  try {
    const target = targets[name];
    if (!target) throw new Error(`choose from ${Object.keys(targets).join(', ')}`);
    await buildIfStale(name, target);
  } catch (error) {
    console.error(`Could not build the ${name}: ${(error as Error).message}`);
    process.exitCode = 1;
  }
}
