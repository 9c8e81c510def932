import { refusalsFrom } from '../contract/refusal.ts';

export const QUOTAS = { actions: 100, captures: 20, megabytes: 100, connections: 2000, answerSeconds: 30 };

// None repeats a page's words, because a refusal can reach the model unscanned.
export const refuse = refusalsFrom({
  browser_address: [400, 'The browser opens only web addresses, such as https://example.com/page.'],
  browser_port: [403, 'The browser uses only the usual ports of the web, 80 and 443.'],
  browser_home_assistant: [403, 'That address leads to your Home Assistant, so it was not contacted.'],
  browser_no_page: [400, 'No page is open. The browser starts afresh in each turn, so open one first.'],
  browser_no_element: [404, 'The page has no such element now. Read it again for new references.'],
  browser_not_a_field: [400, 'That element takes no text. Click it instead.'],
  browser_covered: [400, 'Something covers that element, such as a cookie notice. Deal with that first.'],
  browser_page_changed: [409, 'The page changed after it was shown for approval, so the rest was not done.'],
  browser_text_refused: [400, 'A field did not take its text, so the rest was not done. Read the page again.'],
  browser_download: [
    403,
    'That address is a file, and the browser downloads none. Attach the file to the chat instead.',
  ],
  browser_unreachable: [502, 'The site could not be reached. Try again later.'],
  browser_failed: [502, 'The browser could not do that on this page. Read the page again.'],
  browser_crashed: [502, 'The page crashed, so the browser was closed.'],
  browser_stuck: [504, `The page did not answer for ${QUOTAS.answerSeconds} seconds, so the browser was closed.`],
  browser_actions: [
    429,
    `The browser has taken its ${QUOTAS.actions} steps for this turn. Send a new message to go on.`,
  ],
  browser_captures: [
    429,
    `The browser has saved its ${QUOTAS.captures} files for this turn. Send a new message to go on.`,
  ],
  browser_bytes: [429, `The pages of this turn moved more than ${QUOTAS.megabytes} MB, so the browser was closed.`],
  browser_connections: [429, 'The pages of this turn made too many connections, so the browser was closed.'],
  browser_capture_invalid: [502, 'The picture or PDF came out damaged or larger than 8 MB, so it was not kept.'],
});
