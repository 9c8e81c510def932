import type { McpServer } from '../contract/mcp.ts';
import { type Check, type Finding, fail, pass, warn } from '../feature/check.ts';

interface Saved {
  damage: Error | undefined;
  reset(): void;
  list(): { name: string; destination: { kind: string; url?: string }; credential: { kind: string } }[];
}

interface Running {
  list(): McpServer[];
  test(id: string): Promise<unknown>;
}

const namesOf = (servers: { name: string }[]) => servers.map(({ name }) => name).join(', ');

function configuration(saved: Saved): Finding {
  if (saved.damage) return { ...fail(saved.damage.message), fix: () => saved.reset() };
  const servers = saved.list();
  const plain = servers.filter(({ destination }) => destination.url?.startsWith('http:'));
  const exposed = plain.filter(({ credential }) => credential.kind !== 'none');
  if (exposed.length > 0) {
    return warn(`The credential for ${namesOf(exposed)} crosses your network unencrypted. Use HTTPS if you can.`);
  }
  return pass(servers.length > 0 ? 'The saved MCP servers are in order.' : 'No MCP server is saved.');
}

/** Contacts only servers that failed last time, so that a healthy house sends nothing. */
async function health(running: Running | undefined): Promise<Finding> {
  if (!running) return pass('MCP is off.');
  const active = () => running.list().filter(({ paused }) => !paused);
  const failing = () => active().filter((server) => server.health.problem);
  await Promise.allSettled(failing().map(({ id }) => running.test(id)));
  const problems = failing().map((server) => `${server.name}: ${server.health.problem?.message}`);
  if (problems.length > 0) return fail(problems.join(' '));
  const changed = active().filter(({ tools }) => tools.some(({ changed_from }) => changed_from));
  if (changed.length > 0) return warn(`Tools of ${namesOf(changed)} have changed, and are off until you review them.`);
  return pass('No MCP server has failed.');
}

export const mcpConfigurationCheck = (saved: Saved): Check => ({
  id: 'mcp_configuration',
  title: 'MCP configuration',
  run: () => configuration(saved),
});

export const mcpHealthCheck = (running: Running | undefined): Check => ({
  id: 'mcp_health',
  title: 'MCP servers',
  run: () => health(running),
});
