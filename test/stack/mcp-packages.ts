// What the tests of stdio MCP packages share.
import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';

const BUILDER = join(import.meta.dirname, '../../script/build_mcp_packages.py');

function lockFor(dir: string, version: string): string {
  const info = join(dir, `sample-${version}.dist-info`);
  const wheel = join(dir, `sample-${version}-py3-none-any.whl`);
  fs.mkdirSync(info, { recursive: true });
  fs.copyFileSync(join(import.meta.dirname, 'mcp-package.py'), join(dir, 'sample.py'));
  fs.writeFileSync(join(info, 'METADATA'), `Metadata-Version: 2.1\nName: sample\nVersion: ${version}\n`);
  fs.writeFileSync(join(info, 'WHEEL'), 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n');
  fs.writeFileSync(join(info, 'RECORD'), '');
  if (!fs.existsSync(wheel)) execFileSync('python', ['-m', 'zipfile', '-c', wheel, join(dir, 'sample.py'), info]);
  const digest = hash('sha256', fs.readFileSync(wheel));
  fs.writeFileSync(join(dir, `${version}.lock`), `sample @ file://${wheel} --hash=sha256:${digest}\n`);
  return `${version}.lock`;
}

/** Runs the real builder on these versions of mcp-package.py, and gives the folder for `--mcp-packages`. */
export function buildSamplePackages(dir: string, versions: string[]): string {
  const source = join(dir, 'source');
  const locks = versions.map((version) => lockFor(source, version));
  const fields = {
    title: 'Sample',
    description: 'For tests.',
    homepage: 'https://example.com',
    module: 'sample',
    locks,
  };
  const lines = Object.entries(fields).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  fs.writeFileSync(join(source, 'packages.toml'), ['[sample]', ...lines].join('\n'));
  execFileSync('python', [BUILDER, source, join(dir, 'packages')], { env: { ...process.env, UV_NO_CACHE: '1' } });
  return join(dir, 'packages');
}

function read(path: string): string {
  try {
    return fs.readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

/** The Python processes of packages below this process. */
export function packageProcesses(pid: number): number[] {
  const children = read(`/proc/${pid}/task/${pid}/children`).split(' ').filter(Boolean).map(Number);
  const isPackage = /^[^\0]*python3\.14\0-I\0/.test(read(`/proc/${pid}/cmdline`));
  return isPackage ? [pid] : children.flatMap(packageProcesses);
}
