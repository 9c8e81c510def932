// The client that a conformance scenario runs. It hands the scenario to the test, and waits until that has played it.
import { argv, env } from 'node:process';

const [test = '', url] = argv.slice(2);
const context = JSON.parse(env.MCP_CONFORMANCE_CONTEXT ?? '{}');
await fetch(test, { method: 'POST', body: JSON.stringify({ url, context }) });
