import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

/** Runs a program in the guest and gives its output. */
export const run = async (program: string, ...args: string[]) =>
  (await promisify(execFile)(program, args)).stdout.trim();

export const docker = (...args: string[]) => run('docker', ...args);

/** Like `until`, at a pace that leaves an emulated processor to the App. */
export async function slowlyUntil(what: string, probe: () => Promise<unknown>): Promise<void> {
  const deadline = Date.now() + 400_000;
  while (!(await probe())) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}`);
    await sleep(1000);
  }
}

/** Loads the image's configuration with one empty layer, and mounts the disk with its files as that layer. */
export async function loadImage(name: string): Promise<void> {
  const folder = mkdtempSync('/tmp/image-');
  const layer = Buffer.alloc(1024 * (1 + loaded++));
  const { config, architecture, os } = JSON.parse(readFileSync(`/job/${name}.image.json`, 'utf8')).Docker;
  const rootfs = { type: 'layers', diff_ids: [`sha256:${createHash('sha256').update(layer).digest('hex')}`] };
  const manifest = [{ Config: 'config.json', RepoTags: [`${name}:latest`], Layers: ['layer.tar'] }];
  writeFileSync(`${folder}/layer.tar`, layer);
  writeFileSync(`${folder}/config.json`, JSON.stringify({ config, architecture, os, rootfs }));
  writeFileSync(`${folder}/manifest.json`, JSON.stringify(manifest));
  await run('tar', '-cf', `${folder}.tar`, '-C', folder, '.');
  await slowlyUntil('Docker', () => docker('load', '-q', '-i', `${folder}.tar`).catch(() => false));
  await run('mount', '-r', '-L', name, await docker('image', 'inspect', '-f', '{{.GraphDriver.Data.UpperDir}}', name));
}

/** Each image's empty layer has its own length, or Docker would share one between them. */
let loaded = 0;

/** Loads a profile under the name that the Supervisor would give it. */
export async function loadProfile(name: string, slug: string): Promise<void> {
  const text = readFileSync(`/job/${name}.apparmor`, 'utf8');
  writeFileSync(`/tmp/${slug}`, text.replace(/^profile \S+/m, `profile ${slug}`));
  await run('apparmor_parser', '--replace', '--skip-cache', `/tmp/${slug}`);
}
