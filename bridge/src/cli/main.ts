import { Refusal } from '../contract/refusal.ts';
import { VERSION } from '../settings/version.ts';
import { app, prepareImage } from './app.ts';
import { usageError } from './flags.ts';
import { serve } from './serve.ts';

const USAGE = `Usage: codex-bridge serve --data DIR [options]
       codex-bridge backup begin|end --data DIR
       codex-bridge audit [--fix] [--json] [--acknowledge] --data DIR

  --data DIR               private state: the token, chats and the ChatGPT sign-in
  --workspaces DIR         where Codex works (default: DIR/workspaces)
  --host ADDRESS           default: 127.0.0.1
  --port N                 default: 8766; 0 takes any free port
  --tls-cert FILE          serve HTTPS with this certificate
  --tls-key FILE           and this key
  --max-parallel-turns N   default: 3
  --guardian-wait-seconds N  for each of the guardian's answers (default: 30)
  --command-memory-mib N   for all commands and scripts (default: a quarter of the machine's)
  --guardian WORK          what the guardian rates: all (default), unattended or off
  --log-level LEVEL        debug, info (default), warn or error
  --enable-mcp, --enable-local-mcp, --enable-stdio-mcp, --enable-browser
                           permit these features
  --mcp-packages DIR       the stdio MCP packages (default: those of script/setup)
  --supervisor URL         announce the Bridge to this Supervisor, with SUPERVISOR_TOKEN
  --scripted-service URL   use a stand-in for OpenAI on loopback, for demos and tests

audit runs the security checks, and exits with 1 if one fails:
  --fix                    make loose permissions private
  --json                   print the report as JSON
  --acknowledge            record that you have seen the audit log's damage

In the App's image, as root:
  codex-bridge prepare-image   write Codex's requirements and sandbox files
  codex-bridge app [--supervisor URL] [--scripted-service URL]
                               serve as the user codex, with the App's options`;

async function main([command, ...args]: string[]): Promise<void> {
  if (command === '--version') console.log(VERSION);
  else if ([command, ...args].some((arg) => arg === '--help' || arg === '-h')) console.log(USAGE);
  else if (command === 'serve') await serve(args);
  else if (command === 'app') await app(args);
  else if (command === 'prepare-image') prepareImage(args);
  else if (command === 'audit') await (await import('./audit.ts')).audit(args);
  else if (command === 'backup') (await import('./backup.ts')).backup(args);
  else throw usageError(command ? `There is no command called ${command}.` : 'Name a command.');
}

try {
  await main(process.argv.slice(2));
} catch (error) {
  const misused = error instanceof Refusal && error.code === 'usage';
  // System errors, such as a port in use, explain themselves. Anything else is a fault and needs its stack.
  const explained = error instanceof Error && 'code' in error;
  const code = error instanceof Refusal && !misused ? ` (${error.code})` : '';
  console.error(explained ? `codex-bridge: ${error.message}${code}` : error);
  if (misused) console.error(`\n${USAGE}`);
  process.exitCode = misused ? 2 : 1;
}
