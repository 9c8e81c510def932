import { expect, test } from 'vitest';
import { problemOfTurn, refusalOfRetry } from './translate-error.ts';

const errorOf = (message, codexErrorInfo, additionalDetails = null) => ({
  message,
  codexErrorInfo,
  additionalDetails,
  misalignment: null,
});
const answered = (status, body) =>
  problemOfTurn(
    errorOf(`unexpected status ${status} Words: ${body}, url: wss://example.com/responses, cf-ray: 1`, {
      httpConnectionFailed: { httpStatusCode: status },
    }),
  );

test.each([
  [403, 'Not in\nyour\u202e region', 'provider_refused', /HTTP 403.* It said: Not in your region$/],
  [404, '{"detail":"Not Found"}', 'provider_refused', /HTTP 404.* It said: Not Found$/],
  [403, '<html><body>Blocked</body></html>', 'provider_refused', /proxy\.$/],
  [402, 'Unknown error', 'provider_refused', /if it lasts\.$/],
  [503, 'Down for maintenance', 'provider_error', /It said: Down for maintenance$/],
])('HTTP %i with %j is told in its own words', (status, body, code, message) => {
  expect(answered(status, body)).toEqual({ code, message: expect.stringMatching(message) });
});

test('a reason is masked before it is cut', () => {
  const { message } = answered(403, `${'word '.repeat(97)}sk-proj-${'a1B2'.repeat(12)} ${'more '.repeat(900)}`);
  expect(message).toContain('[redacted]');
  expect(message).not.toContain('a1B2');
  expect(message.length).toBeLessThan(700);
});

test('only a connection that failed is blamed on the connection', () => {
  const error = errorOf('Connection failed', { httpConnectionFailed: { httpStatusCode: null } });
  expect(problemOfTurn(error).code).toBe('provider_unreachable');
});

test.each([
  ['error sending request for url (https://example.com/responses)', 'provider_unreachable'],
  ['websocket closed by server before response.completed', 'provider_unreachable'],
  ['An error occurred while processing your request.', 'turn_failed'],
])('a stream that ends with %j is %s', (reason, code) => {
  expect(problemOfTurn(errorOf(`stream disconnected before completion: ${reason}`, 'other')).code).toBe(code);
});

test.each([
  ['502 Bad Gateway', 'provider_unreachable'],
  ['503 Service Unavailable', 'provider_error'],
  ['429 Too Many Requests', 'provider_busy'],
  ['403 Forbidden', 'provider_refused'],
])('a renewal of the sign-in that meets %s is %s', (status, code) => {
  const problem = problemOfTurn(errorOf(`Failed to refresh token: ${status}`, 'other'));
  expect(problem).toEqual({ code, message: expect.not.stringContaining('[redacted]') });
});

test('spent credits are not said to reset', () => {
  const message = 'Your workspace is out of credits. Add credits to continue.';
  expect(problemOfTurn(errorOf(message, 'usageLimitExceeded'))).toEqual({ code: 'usage_limit', message });
});

test('a failure that is being retried has its reason in the details', () => {
  const info = { responseStreamDisconnected: { httpStatusCode: 403 } };
  const error = errorOf('Reconnecting... 2/5', info, 'unexpected status 403 Forbidden: Not here');
  expect(refusalOfRetry(error).message).toMatch(/It said: Not here$/);
});
