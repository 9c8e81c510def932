import { turnWithCalls } from '../mcp-calls.ts';
import type { Measure } from '../measure.ts';

export default {
  title: 'A turn with one MCP call',
  unit: 'ms',
  samples: 21,
  target: 2,
  baseline: 'direct MCP',
  prepare: turnWithCalls(1),
} satisfies Measure;
