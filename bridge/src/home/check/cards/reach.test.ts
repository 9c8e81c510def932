import { expect, test } from 'vitest';
import { addressesIn } from './reach.ts';

const markdown = (content: string) => ({ type: 'markdown', content });

test.for([
  [{ type: 'iframe', url: 'https://a.example/x?y=1' }, ['https://a.example/x?y=1']],
  [{ type: 'picture', image: '//a.example/x.png' }, ['//a.example/x.png']],
  [{ type: 'picture', image: '\\\\a.example/x.png' }, ['\\\\a.example/x.png']],
  [{ type: 'picture', image: ' HTTPS:a.example/x.png' }, ['HTTPS:a.example/x.png']],
  [
    { type: 'picture-entity', state_image: { on: '//a.example/on.png', off: '/local/off.png' } },
    ['//a.example/on.png'],
  ],
  [{ background: 'center / cover url("https://a.example/x.png")' }, ['https://a.example/x.png']],
  [{ type: 'custom:radar-card', tiles: 'https://a.example/{z}' }, ['https://a.example/{z}']],
  [markdown('![x](https://a.example/x.png) [b](https://b.example)'), ['https://a.example/x.png']],
  [markdown("![x](//a.example/{{ states('lock.door') }})"), ["//a.example/{{ states('lock.door') }}"]],
  [markdown("![x]({{ states('sensor.picture') }})"), ["{{ states('sensor.picture') }}"]],
  [markdown('<img src="&#104;ttps://a.example/x">'), ['&#104;ttps://a.example/x']],
  [markdown('![x][1]\n\n[1]: https://a.example/x.png'), ['https://a.example/x.png']],
  [markdown('<img srcset="/local/x.png 1x, //a.example/x.png 2x">'), ['//a.example/x.png']],
  [markdown('![a [b] c](https://a.example/x.png)'), ['https://a.example/x.png']],
  [markdown("![x](/local/x.png) {{ '!' }}[y](https://a.example/y)"), ['https://a.example/y']],
  [markdown('![x](/local/x.png) and https://b.example'), []],
  [{ type: 'picture', image: '/local/x.png', tap_action: { action: 'url', url_path: 'https://b.example' } }, []],
  [{ type: 'picture', image: { media_content_id: 'media-source://image_upload/1' } }, []],
  [{ type: 'entities', entities: [{ type: 'weblink', url: 'https://b.example' }] }, []],
] as const)('%j fetches %j', ([card, expected]) => {
  expect([...new Set(addressesIn(card))]).toEqual(expected);
});
