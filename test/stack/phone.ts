// A Companion app, as far as Home Assistant can tell. It takes its notifications over the local push channel.
import { createConnection, createLongLivedTokenAuth } from 'home-assistant-js-websocket';
import { until } from '../../dev/stack/wait.ts';

export interface PhoneNotification {
  title?: string;
  message: string;
  data: { tag?: string; url?: string; actions: { action: string; title: string; behavior?: string }[] };
}

/** Home Assistant needs `mobile_app:` in its configuration. The phone belongs to the token's user. */
export async function addPhone(url: string, token: string, name: string, os_name: 'Android' | 'iOS' = 'iOS') {
  const post = (path: string, body: object) =>
    fetch(url + path, { method: 'POST', headers: { authorization: `Bearer ${token}` }, body: JSON.stringify(body) });
  const registered = await post('/api/mobile_app/registrations', {
    ...{ app_id: 'companion', app_name: 'Companion', app_version: '1', manufacturer: 'Maker', model: 'One' },
    ...{ device_id: name, device_name: name, os_name, os_version: '1', supports_encryption: false },
    app_data: { push_websocket_channel: true },
  });
  const { webhook_id } = (await registered.json()) as { webhook_id: string };
  const received: PhoneNotification[] = [];
  const socket = await createConnection({ auth: createLongLivedTokenAuth(url, token) });
  await socket.subscribeMessage<PhoneNotification>((notification) => received.push(notification), {
    type: 'mobile_app/push_notification_channel',
    webhook_id,
  });

  return {
    received,
    /** The first notification whose tap opens this chat. */
    about: (chat: { id: string }) =>
      until('a notification', () => received.find(({ data }) => data.url === `/codex/chat/${chat.id}`)),
    cleared: ({ data: { tag } }: PhoneNotification) =>
      until('its clearing', () =>
        received.some((each) => each.message === 'clear_notification' && each.data.tag === tag),
      ),
    async press({ data }: PhoneNotification, title: string, reply_text?: string) {
      const button = data.actions.find((each) => each.title === title);
      if (!button) throw new Error(`The notification has no button ${title}`);
      const event = { event_type: 'mobile_app_notification_action', event_data: { action: button.action, reply_text } };
      await post(`/api/webhook/${webhook_id}`, { type: 'fire_event', data: event });
    },
    close: () => socket.close(),
  };
}
