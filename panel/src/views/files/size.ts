const UNITS = ['byte', 'kilobyte', 'megabyte', 'gigabyte'];

export function formatSize(bytes: number, language?: string): string {
  const power = Math.min(Math.floor(Math.log2(bytes || 1) / 10), UNITS.length - 1);
  const unitDisplay = power ? 'short' : 'long';
  return (bytes / 1024 ** power).toLocaleString(language, {
    style: 'unit',
    unit: UNITS[power],
    unitDisplay,
    maximumFractionDigits: 1,
  });
}
