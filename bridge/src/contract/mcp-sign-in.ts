import * as z from 'zod';

/** `POST /v1/mcp/servers/:id/sign-in` begins a sign-in, and ends any earlier one for that server. */
export const McpSignInStart = z.strictObject({
  /**
   * The panel's route that the provider returns to, with no query: at the address that this browser uses, or on
   * `localhost` if the person is to paste the answer.
   */
  redirect_uri: z.url({ protocol: /^https?$/ }).max(500),
  /** For a provider that does not register clients by itself: see the refusal `oauth_client_required`. */
  client: z
    .strictObject({ id: z.string().trim().min(1).max(2048), secret: z.string().trim().max(2048).optional() })
    .optional(),
});
export type McpSignInStart = z.infer<typeof McpSignInStart>;

/** Where to send the browser. It works once, for ten minutes. */
export const McpSignInLink = z.object({ url: z.string() });
export type McpSignInLink = z.infer<typeof McpSignInLink>;

/** `POST /v1/mcp/sign-in` takes these of the provider's query parameters, and gives the `McpServer`, tested. */
export const McpSignInReturn = z.strictObject({
  state: z.string().max(200),
  code: z.string().max(8192).optional(),
  iss: z.string().max(2048).optional(),
  error: z.string().max(200).optional(),
});
export type McpSignInReturn = z.infer<typeof McpSignInReturn>;
