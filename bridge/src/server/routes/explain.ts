import { ExplainRequest, Explanation } from '../../contract/security.ts';
import { IN_SANDBOX, judge } from '../../gate/commands/findings.ts';
import { readCommand } from '../../gate/commands/reader.ts';
import { asDoubt, scanLongText } from '../../gate/scan/rules.ts';
import type { Server } from '../services.ts';

/** The request names no chat, so only relative paths are in the workspace. */
const NO_WORKSPACE = '\0';

export function explainRoutes(server: Server): void {
  server.post(
    '/v1/gate/explain',
    { schema: { body: ExplainRequest, response: { 200: Explanation } } },
    async ({ body }) =>
      'command' in body
        ? judge(readCommand(body.command, NO_WORKSPACE).findings, IN_SANDBOX)
        : asDoubt(await scanLongText(body.text)),
  );
}
