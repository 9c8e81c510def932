import type { Actor } from '../contract/actor.ts';
import { Approval, Decision, Grant, InboxEntry, NewGrant } from '../contract/approvals.ts';
import { IdParams, listOf } from '../contract/common.ts';
import { ToolInfo } from '../contract/policy.ts';
import { ExplainRequest, Explanation, GuardianCost } from '../contract/security.ts';
import type { Feed } from '../events/feed.ts';
import { actorOf } from '../server/access.ts';
import type { Server } from '../server/server.ts';
import type { Approvals } from './approvals.ts';
import type { Catalogue } from './catalogue.ts';
import { IN_SANDBOX, judge } from './commands/findings.ts';
import type { Grants } from './grants.ts';
import type { Guardian } from './guardian/guardian.ts';
import type { Inbox } from './inbox.ts';
import { asDoubt, scanLongText } from './scan/rules.ts';

/** Approvals that a feature keeps itself, because they outlive their turn. */
export interface StoredApprovals {
  list(): Approval[];
  has(id: string): boolean;
  decide(id: string, decision: Decision, actor: Actor): Promise<Approval>;
}

interface Needs {
  feed: Feed;
  inbox: Inbox;
  approvals: Approvals;
  grants: Grants;
  catalogue: Catalogue;
  guardian: Guardian;
  storedApprovals(): StoredApprovals[];
}

/** The request names no chat, so only relative paths are in the workspace. */
const NO_WORKSPACE = '\0';

export function gateRoutes(server: Server, needs: Needs): void {
  const { feed, inbox, approvals, grants, catalogue, guardian, storedApprovals } = needs;

  server.get('/v1/inbox', { schema: { response: { 200: listOf(InboxEntry) } } }, () => feed.whole(inbox.entries()));

  server.get('/v1/approvals', { schema: { response: { 200: listOf(Approval) } } }, () =>
    feed.whole([...approvals.list(), ...storedApprovals().flatMap((source) => source.list())]),
  );

  server.post(
    '/v1/approvals/:id',
    { schema: { params: IdParams, body: Decision, response: { 200: Approval } } },
    (request) => {
      const { id } = request.params;
      const owner = storedApprovals().find((source) => source.has(id)) ?? approvals;
      return owner.decide(id, request.body, actorOf(request));
    },
  );

  server.get('/v1/grants', { schema: { response: { 200: listOf(Grant) } } }, () => feed.whole(grants.list()));

  server.post('/v1/grants', { schema: { body: NewGrant, response: { 200: Grant } } }, (request) =>
    grants.add(request.body, actorOf(request)),
  );

  server.delete('/v1/grants/:id', { schema: { params: IdParams, response: { 200: Grant } } }, (request) =>
    grants.revoke(request.params.id, actorOf(request)),
  );

  server.get('/v1/tools', { schema: { response: { 200: listOf(ToolInfo) } } }, () => feed.whole(catalogue.all()));

  server.post(
    '/v1/gate/explain',
    { schema: { body: ExplainRequest, response: { 200: Explanation } } },
    async ({ body }) => {
      if (!('command' in body)) return asDoubt(await scanLongText(body.text));
      const { readCommand } = await import('./commands/reader.ts');
      return judge(readCommand(body.command, NO_WORKSPACE).findings, IN_SANDBOX);
    },
  );

  server.get('/v1/guardian', { schema: { response: { 200: GuardianCost } } }, () => guardian.cost());
}
