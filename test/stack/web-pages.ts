// What the tests of the contained browser share, in the test network and in the image's guest.
import type { RequestListener } from 'node:http';
import { text } from 'node:stream/consumers';

export const TARIFFS = `<!doctype html><title>Tariffs</title>
<body style="font: 16px sans-serif; margin: 40px">
<h1>Today’s tariffs</h1><p id="price">Loading</p><p hidden>Unseen</p>
<form method="post" action="/quote">
  <p><label>Postcode <input name="postcode" value="old"></label></p>
  <p><label>Plan <select name="plan"><option>Fixed<option>Night saver</select></label></p>
  <button>Get a quote</button>
</form>
<script>fetch('/price').then((reply) => reply.text()).then((cents) => { price.textContent = 'Night rate: ' + cents * 2 + ' cents'; })</script>`;

/** Serves the tariffs at any other path. `quotes` gets each form that is sent. */
export const tariffSite =
  (quotes: string[]): RequestListener =>
  async (request, response) => {
    response.setHeader('content-type', 'text/html; charset=utf-8');
    if (request.url !== '/quote') return response.end(request.url === '/price' ? '9' : TARIFFS);
    quotes.push(await text(request));
    return response.end('<title>Quote</title>Your quote is 41 a month');
  };

export const QUOTE_FORM = {
  fields: [
    { ref: 1, text: 'SW1 Ä' },
    { ref: 2, text: 'night saver' },
  ],
};
export const QUOTE_SENT = 'postcode=SW1+%C3%84&plan=Night+saver';
