import type { Measure } from '../measure.ts';
import oneCommand from './one-command.ts';

export default {
  ...oneCommand,
  title: 'A turn with one command, against the Bridge without its rules',
  baseline: 'without rules',
  target: 1.1,
} satisfies Measure;
