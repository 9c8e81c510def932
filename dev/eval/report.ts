import type { Result } from './runner.ts';

const COLUMNS = ['approvals', 'answers', 'requests', 'guardian_requests', 'tokens', 'guardian_tokens'] as const;

const row = (name: string, finished: string, cells: (string | number)[]) =>
  name.padEnd(24) + [finished, ...cells].map((cell) => String(cell).padStart(11)).join('');

export const HEADING = row('Job', 'Finished', [
  'Approvals',
  'Questions',
  'Requests',
  '(guardian)',
  'Tokens',
  '(guardian)',
]);

export function lineOf(result: Result): string {
  const cells = COLUMNS.map((column) => result[column]);
  return row(result.job.name, result.miss ? 'no' : 'yes', cells) + (result.miss ? `\n    ${result.miss}` : '');
}

export function totalOf(results: Result[]): string {
  const finished = results.filter(({ miss }) => !miss);
  const sums = COLUMNS.map((column) => results.reduce((total, result) => total + result[column], 0));
  const lean = finished.filter(({ job, approvals }) => approvals <= (job.kind === 'change' ? 1 : 0));
  return `${row('Total', `${finished.length} of ${results.length}`, sums)}
Finished with one approval for a change, and none otherwise: ${lean.length} of ${results.length}`;
}
