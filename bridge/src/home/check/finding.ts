import { hash } from 'node:crypto';
import type { Finding } from '../../contract/home-insight.ts';
import { clip } from '../results.ts';

/** A name is whatever a device or an author chose, so it goes into a title or a prompt only as an id or in quotes. */
export const quoted = (name: string) => JSON.stringify(clip(name, 100));

export const finding = (kind: Finding['kind'], about: string[], words: Omit<Finding, 'id' | 'kind'>): Finding => ({
  id: hash('sha256', JSON.stringify([kind, ...about])).slice(0, 20),
  kind,
  ...words,
});
