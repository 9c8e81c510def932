// Random changes to whole configuration files.
import { globSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';
import type { Dice } from '../../faults/dice.ts';
import { automation } from './home.ts';

const FORMS = [
  (text: string) => text,
  (text: string) => text.replaceAll('\n', '\r\n'),
  (text: string) => `\ufeff${text}`,
  (text: string) => text.trimEnd(),
];

/** Writes some packages. Each call of the function that it returns edits, moves or deletes others of them. */
export function randomFiles(dice: Dice, config: string, tag: string) {
  rmSync(join(config, 'packages'), { recursive: true, force: true });
  const packages = ['a', 'b', 'c', 'd', 'e', 'f'].map((letter) => {
    const [mark, path] = [`${tag}file${letter}`, `packages/${dice.pick(['', 'rooms/'])}${tag}${letter}.yaml`];
    const id = dice.below(2) ? { id: `id_${mark}` } : {};
    const content = { automation: [automation(mark, mark, id)], input_boolean: { [mark]: { name: mark } } };
    const text = `# Küche\n${stringify(content, { indentSeq: dice.below(2) === 0 })}`;
    mkdirSync(dirname(join(config, path)), { recursive: true });
    writeFileSync(join(config, path), dice.pick(FORMS)(text), { mode: dice.pick([0o644, 0o600, 0o640]) });
    return { mark, path, text };
  });
  const next = (): object[] =>
    packages.splice(0, 1 + dice.below(3)).flatMap(({ mark, path, text }) => {
      const [edit, gone] = [
        { kind: 'file', path },
        { kind: 'file', path, delete: true },
      ];
      const group = `group:\n  ${mark}:\n    entities: [light.hall]\n`;
      return dice.pick<object[]>([
        [{ ...edit, replace: [{ old: 'v0', new: 'v1' }] }],
        [{ ...edit, text: text + group }],
        [gone, { kind: 'file', path: `packages/new/${mark}/moved_${mark}.yaml`, text }],
        [gone],
      ]);
    });
  const entityIds = packages.flatMap(({ mark }) => [`automation.${mark}`, `input_boolean.${mark}`]);
  return { next, entityIds };
}

/** Each package and folder, with its mode and bytes. */
export const packagesIn = (config: string) =>
  globSync('packages/**', { cwd: config })
    .sort()
    .map((path) => {
      const status = statSync(join(config, path));
      return [path, status.mode, status.isFile() && readFileSync(join(config, path), 'latin1')];
    });
