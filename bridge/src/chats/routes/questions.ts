import { Answers, Question } from '../../contract/approvals.ts';
import { IdParams, listOf } from '../../contract/common.ts';
import type { Feed } from '../../events/feed.ts';
import type { Questions } from '../../gate/questions.ts';
import { actorOf } from '../../server/access.ts';
import type { Server } from '../../server/server.ts';
import type { TurnQueue } from '../turn/queue.ts';

interface Needs {
  feed: Feed;
  questions: Questions;
  queue: TurnQueue;
}

export function questionRoutes(server: Server, { feed, questions, queue }: Needs): void {
  server.get('/v1/questions', { schema: { response: { 200: listOf(Question) } } }, () => feed.whole(questions.list()));

  server.post(
    '/v1/questions/:id',
    { schema: { params: IdParams, body: Answers, response: { 200: Question } } },
    (request) =>
      questions.answer(request.params.id, request.body, (chatId, text) =>
        queue.send(chatId, { text }, actorOf(request)),
      ),
  );
}
