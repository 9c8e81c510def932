type LineKind = 'file' | 'hunk' | 'added' | 'removed' | 'same';

const UNIFIED_HUNK = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/;

/** Labels every line of a unified diff or of a Codex patch, and drops none. */
export function diffLines(diff: string): { kind: LineKind; text: string }[] {
  const isPatch = diff.trimStart().startsWith('*** ');
  // Inside a hunk, `--- x` is a removed line and not a file's name.
  let sidesLeft = 0;
  const kindOf = (text: string): LineKind => {
    if (text.startsWith('@@')) {
      const [counted, before = 1, after = 1] = UNIFIED_HUNK.exec(text) ?? [];
      sidesLeft = counted ? Number(before) + Number(after) : 0;
      return 'hunk';
    }
    if (/^\*\*\* (Begin Patch|End Patch|End of File)$|^\\/.test(text)) return 'hunk';
    if (text.startsWith('*** ') || (!isPatch && sidesLeft <= 0 && /^(---|\+\+\+|diff) /.test(text))) return 'file';
    sidesLeft -= /^[+-]/.test(text) ? 1 : 2;
    if (text.startsWith('+')) return 'added';
    return text.startsWith('-') ? 'removed' : 'same';
  };
  return diff
    .replace(/\n$/, '')
    .split('\n')
    .map((text) => ({ kind: kindOf(text), text }));
}
