import { createHash } from 'node:crypto';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { run, slowlyUntil } from './system.ts';

export const docker = (...args: string[]) => run('docker', ...args);

/** Each image's empty layer has its own length, or Docker would share one between them. */
let loaded = 0;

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
