import type { Answers, Question } from '../contract/approvals.ts';
import type { v2 } from './protocol.ts';

export function partsOfRequest({ questions }: v2.ToolRequestUserInputParams): Question['parts'] {
  return questions.map(({ id, question, options }) => ({ id, text: question, options: options ?? [] }));
}

export function partsOfMessage(questions: v2.AsyncUserInputQuestion[]): Question['parts'] {
  return questions.map(({ title, options }, index) => ({
    id: String(index + 1),
    text: title,
    options: (options ?? []).map((label) => ({ label, description: '' })),
  }));
}

export function responseOf(answers: Answers['answers']): v2.ToolRequestUserInputResponse {
  return { answers: Object.fromEntries(Object.entries(answers).map(([id, text]) => [id, { answers: [text] }])) };
}
