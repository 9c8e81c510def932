import { refusalsFrom } from '../contract/refusal.ts';

// None repeats a URL, which may hold a secret.
export const refuse = refusalsFrom({
  invalid_url: [400, 'That is not a web address. It should look like https://example.com/mcp.'],
  url_has_login: [400, 'Take the user name and password out of the address.'],
  https_required: [400, 'The address of a server on the internet must start with https://.'],
  name_required: [400, 'A server on the internet needs a name such as example.com, not an IP address.'],
  address_not_public: [400, 'That address does not lead to the public internet, so it was not contacted.'],
  address_in_house: [400, "That name leads into your own home's network, so it was not contacted."],
  address_not_local: [
    400,
    'That name leads, at least in part, outside your private network. Use an address such as 192.168.1.20 instead.',
  ],
  address_forbidden: [
    400,
    'That address is kept for the system itself. Use the address that the server has on your network.',
  ],
  address_changed: [409, 'The server is no longer at the address that you approved. Remove it and add it again.'],
  name_not_found: [502, 'That name could not be found. Check its spelling and your connection.'],
  other_destination: [502, 'A request for another address than the saved one was stopped.'],
  redirect_refused: [
    502,
    'The server points to another address, which is not followed. Add the final address instead.',
  ],
  certificate_invalid: [502, "The server's certificate is not trusted, has expired or is for another name."],
  server_unreachable: [502, 'The server could not be reached. Check that it is running.'],
  server_timeout: [504, 'The server did not answer in time.'],
  server_busy: [429, 'Too many requests to this server are running. Try again shortly.'],
  request_too_large: [413, 'That is too much to send to the server at once.'],
  response_too_large: [502, "The server's answer was too large."],
  connection_closed: [409, 'The connection to the server was closed.'],
});
