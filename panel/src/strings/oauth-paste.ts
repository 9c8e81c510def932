export const oauthPaste = {
  'oauth_paste.offer': 'If the provider refuses to return to this address, you can bring its answer back yourself.',
  'oauth_paste.start': 'Use copy and paste',
  'oauth_paste.refused': 'The provider accepts only HTTPS or localhost',
  'oauth_paste.why': 'The provider will not return to this page, so you bring its answer back, within ten minutes.',
  'oauth_paste.open': 'Open the provider’s page',
  'oauth_paste.agree':
    'Sign in and agree there. You then land on a page that cannot be loaded, which is as it should be.',
  'oauth_paste.copy': 'Copy that page’s whole address from the address bar, and paste it here.',
  'oauth_paste.address': 'Address of that page',
  'oauth_paste.no_answer': 'This address holds no answer. Copy all of it, from the page that could not be loaded.',
  'oauth_paste.restart': 'Start again',
  'oauth_paste.finish': 'Finish sign-in',
};
