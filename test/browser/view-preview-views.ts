// The dashboards that view-preview.test.ts has drawn.
const tile = (entity: string, more: object = {}) => ({ type: 'tile', entity, ...more });
const heading = (text: string, icon: string) => ({ type: 'heading', heading: text, icon });
const whileIs = (entity: string, state: string) => [{ condition: 'state', entity, state }];
const note = (content: string, more: object = {}) => ({ type: 'markdown', content, ...more });

/** One view of each layout. */
export const everyday = [
  {
    title: 'Ground floor',
    type: 'sections',
    badges: [{ type: 'entity', entity: 'sensor.living_room_temperature' }, 'lock.front_door'],
    sections: [
      {
        type: 'grid',
        cards: [
          heading('Kitchen', 'mdi:fridge'),
          tile('light.kitchen', { features: [{ type: 'light-brightness' }], grid_options: { columns: 12 } }),
          tile('switch.coffee_machine', { tap_action: { action: 'toggle' } }),
          tile('binary_sensor.kitchen_motion'),
          { type: 'weather-forecast', entity: 'weather.home', forecast_type: 'daily' },
        ],
      },
      {
        type: 'grid',
        cards: [
          heading('Living room', 'mdi:sofa'),
          { type: 'sensor', entity: 'sensor.living_room_temperature', graph: 'line' },
          { type: 'gauge', entity: 'sensor.electricity_power', max: 3000, severity: { green: 0, red: 2000 } },
          { type: 'todo-list', entity: 'todo.shopping' },
        ],
      },
      { type: 'grid', cards: [heading('Hall', 'mdi:door'), tile('light.hall'), tile('lock.front_door')] },
    ],
  },
  {
    title: 'Lights',
    badges: ['light.porch'],
    cards: [
      { type: 'entities', title: 'All lights', entities: ['light.hall', { type: 'divider' }, 'light.kitchen'] },
      { type: 'horizontal-stack', cards: [{ type: 'button', entity: 'light.porch' }, tile('light.bedroom')] },
      { type: 'conditional', conditions: whileIs('light.kitchen', 'on'), card: note('The kitchen is **lit**') },
      { type: 'conditional', conditions: whileIs('light.garage', 'on'), card: note('The garage is lit') },
      note('Only on a phone', { visibility: [{ condition: 'screen', media_query: '(max-width: 767px)' }] }),
      { type: 'statistics-graph', entities: ['sensor.electricity_meter'] },
      { type: 'history-graph', entities: ['sensor.living_room_temperature', 'light.kitchen'] },
    ],
  },
  {
    title: 'Wall',
    type: 'panel',
    cards: [{ type: 'vertical-stack', cards: [{ type: 'light', entity: 'light.living_room' }] }],
  },
  {
    title: 'Doors',
    type: 'sidebar',
    cards: [
      { type: 'glance', entities: ['binary_sensor.front_door', 'cover.garage_door'] },
      note('At the side', { view_layout: { position: 'sidebar' } }),
    ],
  },
];

/** Views that try every way to have something fetched or run. Each address and template holds the word `bait`. */
export function baited(server: string) {
  const at = (name: string) => `${server}/bait-${name}`;
  const css = (name: string) => `url(${at(name)})`;
  const template = '{{ "bait" ~ 6 * 7 }}';
  const entity = 'light.kitchen';
  const custom = { type: 'custom:bait-card', entity, url: at('custom') };
  const media = { media_content_id: 'media-source://media_source/local/bait.png' };
  const rows = [
    { entity, image: at('row'), icon: 'bait:icon' },
    { type: 'custom:bait-row', entity },
    { type: 'conditional', conditions: whileIs(entity, 'on'), row: { type: 'custom:bait-row' } },
    { type: 'divider', style: { 'background-image': css('divider') } },
    { type: 'weblink', url: at('weblink') },
    { type: 'buttons', entities: [{ entity, image: at('buttons') }] },
    { type: 'cast', view: 'bait' },
    'camera.porch',
  ];
  const cards = [
    { type: 'iframe', url: at('iframe') },
    { type: 'picture', image: '/local/bait.png' },
    { type: 'picture', image: media },
    { type: 'picture-entity', entity: 'camera.porch', camera_view: 'live' },
    { type: 'picture-glance', camera_image: 'camera.porch', entities: [entity], state_image: { on: at('state') } },
    {
      type: 'picture-elements',
      image: at('plan'),
      elements: [
        { type: 'icon', icon: 'mdi:home', style: { background: css('style') } },
        { type: 'custom:bait-element' },
      ],
    },
    { type: 'map', entities: ['zone.home'], map_style: at('tiles') },
    { type: 'area', area: 'porch', display_type: 'camera', camera_view: 'live', show_camera: true },
    tile('camera.porch', { show_entity_picture: true }),
    tile(entity, { color: `red; background: ${css('colour')}`, theme: 'bait', card_mod: { style: css('mod') } }),
    tile(entity, { features: [{ type: 'custom:bait-feature' }], tap_action: { action: 'url', url_path: at('tap') } }),
    { type: 'button', entity, icon_height: `1px; background: ${css('height')}`, icon: 'bait:icon' },
    { type: 'heading', heading: `<img src="${at('heading')}">`, badges: [{ type: 'custom:bait-badge' }] },
    { type: 'entities', entities: rows, header: { type: 'picture', image: at('header') }, footer: custom },
    { type: 'glance', entities: [{ entity, image: at('glance') }] },
    { type: 'entity-filter', entities: [{ type: 'custom:bait-row', entity }], state_filter: ['on'] },
    { type: 'entity-filter', entities: [entity], state_filter: ['on'], card: custom },
    note(`Sum: ${template}`),
    note(`![a](${at('inline')}) !![b][c] \\\\![d](${at('escaped')})\n\n[c]: ${at('reference')}`),
    note(`<img src="${at('tag')}"> <video poster="${at('video')}"></video> <ha-icon icon="bait:icon"></ha-icon>`),
    note('Depends on a template', { visibility: [{ condition: 'template', value_template: template }] }),
    note('Waits', { visibility: [{ condition: 'state', entity_id: entity, state: 'on', for: { hours: template } }] }),
    {
      type: 'vertical-stack',
      cards: [{ type: 'grid', cards: [{ type: 'conditional', conditions: whileIs(entity, 'on'), card: custom }] }],
    },
  ];
  const badges = [
    { type: 'custom:bait-badge' },
    { type: 'state-label', entity, image: at('badge') },
    { type: 'entity-filter', entities: [{ type: 'custom:bait-badge', entity }], state_filter: ['on'] },
  ];
  const strategy = { type: 'custom:bait-strategy', url: at('strategy') };
  return [
    { title: 'Masonry', background: `center ${css('background')}`, theme: 'bait', badges, cards },
    {
      title: 'Sections',
      type: 'sections',
      background: { image: media },
      header: { card: note(`Top ${template}`) },
      footer: { card: custom },
      sidebar: { sections: [{ type: 'grid', cards: [{ type: 'iframe', url: at('sidebar') }] }] },
      sections: [
        { type: 'grid', theme: 'bait', background: { color: css('section'), image: at('section') }, cards },
        { strategy },
        { type: 'custom:bait-section' },
      ],
    },
    { title: 'Layout', type: 'custom:bait-layout', cards: [] },
    { title: 'Generated', strategy },
  ];
}
