export const restart = {
  'restart.needed': 'This needs a restart of Home Assistant to take effect. It does not restart by itself.',
  'restart.waiting': 'This takes effect once Home Assistant has restarted.',
  'restart.button': 'Restart Home Assistant',
  'restart.under_way': 'Home Assistant is restarting.',
  'restart.done': 'Home Assistant has restarted.',
  'restart.failed': 'Home Assistant did not restart.',
};
