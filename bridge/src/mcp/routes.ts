import type { FastifySchemaValidationError } from 'fastify';
import { IdParams, listOf } from '../contract/common.ts';
import { McpEndpoint, McpPreview, McpServer, McpServerPatch, NewMcpServer } from '../contract/mcp.ts';
import { McpPackage, McpRevisionChoice, NewMcpPackageServer } from '../contract/mcp-packages.ts';
import { McpSignInLink, McpSignInReturn, McpSignInStart } from '../contract/mcp-sign-in.ts';
import { Refusal } from '../contract/refusal.ts';
import type { Feed } from '../events/feed.ts';
import { actorOf } from '../server/access.ts';
import type { Server } from '../server/server.ts';
import type { Mcp } from './mcp.ts';

interface Needs {
  feed: Feed;
  mcp: Mcp;
}

/** The usual message would repeat an unknown key, which could be a credential in the wrong place. */
function schemaErrorFormatter([issue]: FastifySchemaValidationError[]): Refusal {
  const field = issue?.instancePath.slice(1).replaceAll('/', '.') || 'The request';
  return new Refusal(400, 'invalid_request', `${field} is missing, too long or not as expected.`);
}

export function mcpRoutes(server: Server, { feed, mcp }: Needs): void {
  const secret = { bodyLimit: 256 * 1024, schemaErrorFormatter };
  const one = { params: IdParams, response: { 200: McpServer } };

  server.get('/v1/mcp/servers', { schema: { response: { 200: listOf(McpServer) } } }, () =>
    feed.whole(mcp.unavailable() ? [] : mcp.use().servers.list()),
  );

  server.post(
    '/v1/mcp/preview',
    { ...secret, schema: { body: McpEndpoint, response: { 200: McpPreview } } },
    ({ body }) => mcp.use().servers.preview(body),
  );

  server.post('/v1/mcp/servers', { ...secret, schema: { body: NewMcpServer, response: one.response } }, (request) =>
    mcp.use().servers.add(request.body, actorOf(request)),
  );

  server.patch('/v1/mcp/servers/:id', { ...secret, schema: { ...one, body: McpServerPatch } }, (request) =>
    mcp.use().servers.update(request.params.id, request.body, actorOf(request)),
  );

  server.post('/v1/mcp/servers/:id/test', { schema: one }, ({ params }) => mcp.use().servers.test(params.id));

  server.post(
    '/v1/mcp/servers/:id/sign-in',
    { ...secret, schema: { params: IdParams, body: McpSignInStart, response: { 200: McpSignInLink } } },
    ({ params, body }) => mcp.use().signIns.begin(params.id, body),
  );

  server.post(
    '/v1/mcp/sign-in',
    { ...secret, schema: { body: McpSignInReturn, response: one.response } },
    async (request) => {
      const { servers, signIns } = mcp.use();
      return servers.test(await signIns.finish(request.body, actorOf(request)));
    },
  );

  server.get('/v1/mcp/packages', { schema: { response: { 200: listOf(McpPackage) } } }, () =>
    feed.whole(mcp.running?.stdio?.packages.list() ?? []),
  );

  server.post('/v1/mcp/package-servers', { schema: { body: NewMcpPackageServer, response: one.response } }, (request) =>
    mcp.revisions().add(request.body, actorOf(request)),
  );

  const choice = { schema: { ...one, body: McpRevisionChoice } };

  server.post('/v1/mcp/servers/:id/staged', choice, (request) =>
    mcp.revisions().prepare(request.params.id, request.body.revision, actorOf(request)),
  );

  server.delete('/v1/mcp/servers/:id/staged', { schema: one }, ({ params }) => mcp.revisions().discard(params.id));

  server.post('/v1/mcp/servers/:id/swap', choice, (request) =>
    mcp.revisions().apply(request.params.id, request.body.revision, actorOf(request)),
  );

  server.delete('/v1/mcp/servers/:id', { schema: one }, (request) =>
    mcp.use().servers.remove(request.params.id, actorOf(request)),
  );
}
