import { expect, test } from 'vitest';
import { type Config, isConfig, within } from './config.ts';
import { isRead } from './inert-hass.ts';
import { PLACEHOLDER_TYPE } from './placeholder.ts';
import { safeMarkdown } from './safe-markdown.ts';
import { CHANGED, MAX_CARDS, SafeView } from './safe-view.ts';

const tile = (entity: string) => ({ type: 'tile', entity });
const partsOf = ({ config }: SafeView) => [...within(config)].filter(isConfig);

function seeded(seed: number) {
  let state = seed;
  return <T>(choices: T[]) => {
    state = (state * 48271) % 2147483647;
    return choices[state % choices.length] as T;
  };
}

test('whatever its shape, a view keeps no picture, style, theme, template or foreign type', () => {
  const pick = seeded(21);
  const names =
    `type type type cards card row entities badges features header footer sidebar sections strategy name color
    image style theme background icon visibility conditions value_template buttons toString __proto__`.split(/\s+/);
  const types = ['tile', 'entities', 'glance', 'grid', 'conditional', 'sections', 'divider', 'iframe', 'custom:x'];
  const make = (depth: number): unknown => {
    const shape = depth > 5 ? 'leaf' : pick(['leaf', 'list', 'map', 'map']);
    if (shape === 'leaf') return pick([null, 0, true, '', 'light.a', 'url(/x)', 'set:x', ...types]);
    return shape === 'list' ? [make(depth + 1), make(depth + 1)] : map(depth + 1);
  };
  const map = (depth: number): Config =>
    Object.fromEntries([['type', pick(types)], ...[1, 2, 3].map(() => [pick(names), make(depth)])]);

  const parts = Array.from({ length: 300 }, () =>
    partsOf(new SafeView({ ...map(0), type: pick([null, 'sections']), cards: [map(1)] }, map(0))),
  ).flat();
  const valuesOf = (name: string) => parts.flatMap((part) => part[name] ?? []);
  expect(['image', 'theme', 'strategy', 'value_template'].flatMap(valuesOf)).toEqual([]);
  expect(
    JSON.stringify(
      ['color', 'style', 'background'].flatMap((name) => valuesOf(name).filter((value) => !isConfig(value))),
    ),
  ).not.toContain('url(');
  expect(valuesOf('icon')).toEqual([]);
  const elements = ['cards', 'card', 'row', 'entities', 'badges', 'features', 'sections'].flatMap(valuesOf);
  const drawn = new Set(elements.filter(isConfig).map(({ type }) => type));
  expect(drawn).toContain(PLACEHOLDER_TYPE);
  expect([drawn.has('iframe'), drawn.has('custom:x')]).toEqual([false, false]);
});

test('no way of joining marks makes a picture or a tag with an address', () => {
  const pick = seeded(7);
  const marks = [
    '!',
    '[',
    ']',
    '(',
    ')',
    '\\',
    '<',
    '>',
    'img',
    '<b>',
    '{{',
    '}}',
    '![a](b)',
    '<ha-icon icon="',
    '"',
    ' ',
  ];
  for (let round = 0; round < 2000; round++) {
    const safe = safeMarkdown(Array.from({ length: 8 }, () => pick(marks)).join(''));
    expect(safe.replace(/<b>|<\/?code>/g, ' ')).not.toMatch(/!\[|</);
  }
  const plain = '**Hi** <ha-icon icon="mdi:home"></ha-icon><br> [there](/there)!';
  expect(safeMarkdown(plain)).toBe(plain);
});

test('of a stack, only the card that differs is marked; of a new view, none', () => {
  const view = (...cards: object[]) => ({ cards: [tile('light.a'), { type: 'vertical-stack', cards }] });
  const after = view(tile('light.b'), tile('light.c'));
  const marked = (before: Config | null) => partsOf(new SafeView(after, before)).filter((part) => part[CHANGED]);
  expect(marked(view(tile('light.b')))).toMatchObject([tile('light.c')]);
  expect(marked(null)).toEqual([]);
});

test('a masked entity gets a placeholder; a huge view and a long history are cut, and that is said', () => {
  const graph = { type: 'history-graph', entities: ['light.a', '[hidden]'], hours_to_show: 99_999 };
  const view = new SafeView({ cards: [tile('[hidden]'), graph, ...Array(MAX_CARDS).fill(tile('light.a'))] }, null);
  const cards = view.config.cards as Config[];
  expect(cards.slice(0, 2)).toMatchObject([
    { type: PLACEHOLDER_TYPE, subject: '[hidden]' },
    { entities: ['light.a'], hours_to_show: 744 },
  ]);
  expect([cards.length, view.isCut, [...view.leftOut.keys()]]).toEqual([
    MAX_CARDS,
    true,
    ['hours_to_show', '[hidden]'],
  ]);
});

test('Home Assistant is asked to judge only conditions that hold no template', () => {
  const state = { condition: 'state', entity_id: 'light.a', state: 'on' };
  const judged = (more: object) =>
    isRead({ type: 'subscribe_condition', condition: { condition: 'and', conditions: [{ ...state, ...more }] } });
  expect(judged({})).toBe(true);
  const others = [{ condition: 'template' }, { value_template: '{{ 1 }}' }, { for: '{{ 1 }}' }, { enabled: '{{ 1 }}' }];
  expect(others.filter(judged)).toEqual([]);
});
