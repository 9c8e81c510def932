import type { McpSignInReturn } from '../../data/contract.ts';

const PARAMETERS = ['state', 'code', 'iss', 'error'];

/** What a provider put in the query of the address that it sent the browser to. */
export const answerIn = (query = ''): Partial<McpSignInReturn> =>
  Object.fromEntries([...new URLSearchParams(query)].filter(([name]) => PARAMETERS.includes(name)));

/** Some browsers copy an address without its scheme. The provider's own page has a state too, but is no answer. */
export function pastedAnswer(address: string): McpSignInReturn | undefined {
  const answer = answerIn(/\?([^#\s]*)/.exec(address)?.[1]);
  return answer.state && (answer.code || answer.error) ? { ...answer, state: answer.state } : undefined;
}
