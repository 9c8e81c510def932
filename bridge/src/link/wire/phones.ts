// What the integration's `phones.py` does.
import * as z from 'zod';
import { Phone } from '../../contract/phones.ts';
import { request } from './parts.ts';

export const PHONE_ACTIONS = {
  list: request({}, z.array(Phone)),
  notify: request(
    {
      phone: z.string(),
      title: z.string(),
      message: z.string(),
      /** The panel's screen that a tap opens, such as `inbox` or `chat/ID`. */
      screen: z.string(),
      /** A later notice with the same tag replaces this one. */
      tag: z.string().optional(),
      buttons: z.array(z.object({ title: z.string(), nonce: z.string(), takes_text: z.boolean() })).optional(),
    },
    z.null(),
  ),
  clear: request({ phone: z.string(), tag: z.string() }, z.null()),
};
