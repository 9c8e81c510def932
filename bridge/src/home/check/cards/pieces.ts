// Everything on a dashboard that has a type, found where the frontend looks for it.
import { type Config, isConfig } from '../../model/config.ts';

/** As the frontend names them. `dashboard` is the whole, and `custom` whatever a custom card holds. */
export type Part =
  | 'dashboard'
  | 'view'
  | 'section'
  | 'card'
  | 'badge'
  | 'card-feature'
  | 'heading-badge'
  | 'row'
  | 'header-footer'
  | 'element'
  | `${'dashboard' | 'view' | 'section'}-strategy`
  | 'custom';

export interface Piece {
  part: Part;
  config: unknown;
  /** Within a custom card, which may mean something else by it. */
  isGuess: boolean;
}

type Holds = Record<string, Part>;

const STACK: Holds = { 'cards[]': 'card' };
const ENDS: Holds = { header: 'header-footer', footer: 'header-footer' };
/** By part, or by part and type. */
const HOLDS: Record<string, Holds> = {
  dashboard: { 'views[]': 'view', strategy: 'dashboard-strategy' },
  view: {
    ...STACK,
    'sections[]': 'section',
    'badges[]': 'badge',
    'header.card': 'card',
    'footer.card': 'card',
    'sidebar.sections[]': 'section',
    strategy: 'view-strategy',
  },
  section: { ...STACK, strategy: 'section-strategy' },
  card: { 'features[]': 'card-feature' },
  'card vertical-stack': STACK,
  'card horizontal-stack': STACK,
  'card grid': STACK,
  'card conditional': { card: 'card' },
  'card entity-filter': { card: 'card' },
  'card heading': { 'badges[]': 'heading-badge' },
  'card entities': { ...ENDS, 'entities[]': 'row' },
  'card entity': ENDS,
  'card picture-elements': { 'elements[]': 'element' },
  'row conditional': { row: 'row' },
  'element conditional': { 'elements[]': 'element' },
};

export const typeOf = (config: unknown): unknown => (isConfig(config) ? config.type : undefined);
export const isCustom = (type: unknown): type is string => typeof type === 'string' && type.startsWith('custom:');

function* withinCustom(value: unknown): Generator<Piece> {
  for (const [key, inner] of typeof value === 'object' && value ? Object.entries(value) : []) {
    if (key === 'cards' || key === 'card') {
      for (const config of [inner].flat()) yield* piecesOf(config, typeOf(config) ? 'card' : 'custom', true);
    } else if (isCustom(typeOf(inner))) yield* piecesOf(inner, 'custom', true);
    else yield* withinCustom(inner);
  }
}

/** The piece itself, and then all within it. */
export function* piecesOf(config: unknown, part: Part, isGuess = false): Generator<Piece> {
  yield { part, config, isGuess };
  if (!isConfig(config)) return;
  if (part === 'custom' || (part !== 'view' && isCustom(config.type))) return yield* withinCustom(config);
  for (const [place, inner] of Object.entries({ ...HOLDS[part], ...HOLDS[`${part} ${config.type}`] })) {
    const keys = place.replace('[]', '').split('.');
    const value = keys.reduce<unknown>((owner, key) => (owner as Config | undefined)?.[key], config);
    // A filter's card may leave out its type.
    if (value == null || (config.type === 'entity-filter' && !typeOf(value))) continue;
    if (!place.endsWith('[]')) yield* piecesOf(value, inner, isGuess);
    else for (const each of Array.isArray(value) ? value : []) yield* piecesOf(each, inner, isGuess);
  }
}
