import { Answers, Approval, Decision, Grant, InboxEntry, NewGrant, Question } from '../contract/approvals.ts';
import { IdParams, listOf } from '../contract/common.ts';
import { ToolInfo } from '../contract/policy.ts';
import { actorOf } from '../server/access.ts';
import type { Server, Services } from '../server/services.ts';

export function approvalRoutes(server: Server, services: Services): void {
  const { feed, inbox, approvals, questions, grants, catalogue, queue } = services;
  const { records, proposals } = services.homeChanges;

  server.get('/v1/inbox', { schema: { response: { 200: listOf(InboxEntry) } } }, () => feed.whole(inbox.entries()));

  server.get('/v1/approvals', { schema: { response: { 200: listOf(Approval) } } }, () =>
    feed.whole([...approvals.list(), ...proposals.approvals()]),
  );

  server.post(
    '/v1/approvals/:id',
    { schema: { params: IdParams, body: Decision, response: { 200: Approval } } },
    (request) => {
      const { id } = request.params;
      return (records.has(id) ? proposals : approvals).decide(id, request.body, actorOf(request));
    },
  );

  server.get('/v1/questions', { schema: { response: { 200: listOf(Question) } } }, () => feed.whole(questions.list()));

  server.post(
    '/v1/questions/:id',
    { schema: { params: IdParams, body: Answers, response: { 200: Question } } },
    (request) =>
      questions.answer(request.params.id, request.body, (chatId, text) =>
        queue.send(chatId, { text }, actorOf(request)),
      ),
  );

  server.get('/v1/grants', { schema: { response: { 200: listOf(Grant) } } }, () => feed.whole(grants.list()));

  server.post('/v1/grants', { schema: { body: NewGrant, response: { 200: Grant } } }, (request) =>
    grants.add(request.body, actorOf(request)),
  );

  server.delete('/v1/grants/:id', { schema: { params: IdParams, response: { 200: Grant } } }, (request) =>
    grants.revoke(request.params.id, actorOf(request)),
  );

  server.get('/v1/tools', { schema: { response: { 200: listOf(ToolInfo) } } }, () => feed.whole(catalogue.all()));
}
