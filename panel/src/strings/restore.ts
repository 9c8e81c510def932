export const restore = {
  'restore.heading': 'Codex was restored from a backup',
  'restore.nothing_held': 'Chats and files are as they were then. Messages that were waiting have not been sent.',
  'restore.held': 'These are paused, because you may have withdrawn them since. Tick what should resume.',
  'restore.item': '{title} ({count})',
  'restore.dismiss': 'Got it',
  'restore.apply': 'Resume ticked, discard the rest',
};
