import { turnWithCalls } from '../mcp-calls.ts';
import type { Measure } from '../measure.ts';

export default {
  title: 'A turn with twenty MCP calls',
  unit: 'ms',
  samples: 21,
  target: 2,
  baseline: 'direct MCP',
  prepare: turnWithCalls(20),
} satisfies Measure;
