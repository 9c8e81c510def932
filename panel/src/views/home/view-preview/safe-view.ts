import { addressesIn, type Config, isConfig, isEntityId, listed, MAX_DEPTH, textOf, within } from './config.ts';
import { DRAWN, type Place, VIEWS } from './drawn-types.ts';
import { PLACEHOLDER_TYPE, type PlaceholderConfig } from './placeholder.ts';
import { isPlainCondition } from './plain-condition.ts';
import { hasTemplate, safeMarkdown } from './safe-markdown.ts';
import { safeSettings } from './safe-settings.ts';

/** Set on the cards and badges that the change adds or alters. */
export const CHANGED = 'codex_bridge_changed';
export const MAX_CARDS = 300;
const MAX_SUBJECT = 80;
const DEFAULT_TYPES: Partial<Record<Place, string>> = { badge: 'entity', heading_badge: 'entity' };

/** A card or badge, for those who cannot see it. */
export interface Told {
  type: string;
  subject: string | undefined;
  isChanged: boolean;
}

/** A view that is built anew from allow-listed parts, with what had to be left out of it. */
export class SafeView {
  readonly config: Config;
  readonly told: Told[] = [];
  /** Names of settings, each with the addresses in it. */
  readonly leftOut = new Map<string, Set<string>>();
  /** Those that the view did not name before. The same proposal may be about to make them. */
  readonly newEntities = new Set<string>();
  hasTemplates = false;
  hasConditions = false;
  hasUnjudgedConditions = false;
  isCut = false;
  readonly #before: Set<string> | undefined;
  readonly #showAll: boolean;
  #changes = 0;

  /** With `showAll`, no condition hides anything. */
  constructor(view: Config, before: Config | null, showAll = false) {
    if (before) this.#before = new Set([...within(before)].map((part) => JSON.stringify(part)));
    this.#showAll = showAll;
    this.config = this.#view(view);
  }

  get hasChanges(): boolean {
    return this.#changes > 0;
  }

  #view(view: Config): Config {
    const { type: written, panel, strategy, cards, badges, sections, header, footer, sidebar, icon, ...rest } = view;
    if (strategy) return { type: 'masonry', cards: [this.#strategy(strategy)] };
    const type = textOf(written ?? (panel ? 'panel' : sections ? 'sections' : 'masonry'));
    const safe: Config = { ...this.#settings(rest), type, badges: this.#parts(badges, 'badge', 0) };
    if (!VIEWS.has(type)) {
      const layout = this.#placeholder({ type }, 'card');
      return { ...safe, type: 'masonry', cards: [layout, ...this.#parts(cards, 'card', 0)] };
    }
    if (type !== 'sections') return { ...safe, cards: this.#parts(cards, 'card', 0) };
    if (isConfig(header)) safe.header = this.#frame(header);
    safe.sections = this.#sections(sections);
    if (isConfig(sidebar)) safe.sidebar = this.#frame(sidebar);
    if (isConfig(footer)) safe.footer = this.#frame(footer);
    return safe;
  }

  /** A view's header, footer or sidebar. */
  #frame({ card, sections, ...rest }: Config): Config {
    const safe = this.#settings(rest);
    if (card) safe.card = this.#part(card, 'card', 0);
    if (sections) safe.sections = this.#sections(sections);
    return safe;
  }

  #sections(sections: unknown): Config[] {
    return listed(sections)
      .filter(isConfig)
      .map((section) => {
        const { type = 'grid', strategy, cards, background, ...rest } = section;
        if (strategy) return { type: 'grid', cards: [this.#strategy(strategy)] };
        if (type !== 'grid') return { type: 'grid', cards: [this.#placeholder(section, 'card')] };
        const safe: Config = { ...this.#settings(rest), type, cards: this.#parts(cards, 'card', 0) };
        if (background) safe.background = isConfig(background) ? this.#settings(background) : true;
        return safe;
      });
  }

  #strategy(strategy: unknown): Config {
    const placeholder = this.#placeholder(isConfig(strategy) ? strategy : {}, 'card');
    this.told.push({ type: placeholder.names, subject: undefined, isChanged: false });
    return { ...placeholder, isStrategy: true };
  }

  #parts(parts: unknown, place: Place, depth: number): Config[] {
    return listed(parts).flatMap((part) => {
      this.isCut ||= place === 'card' && this.told.length >= MAX_CARDS;
      return place === 'card' && this.isCut ? [] : [this.#part(part, place, depth)];
    });
  }

  #part(written: unknown, place: Place, depth: number): Config {
    const part = isConfig(written) ? written : { entity: written, ...(place === 'badge' && { show_name: true }) };
    const type = part.type ?? DEFAULT_TYPES[place];
    const isKnown = type === undefined ? place === 'row' : typeof type === 'string' && DRAWN[place].has(type);
    // A masked entity has no id, and Home Assistant would call that a fault in the card.
    const isDrawn = isKnown && depth < MAX_DEPTH && (!part.entity || isEntityId(part.entity));
    const [toldBefore, changesBefore] = [this.told.length, this.#changes];
    const safe: Config = isDrawn ? this.#drawn({ ...part, type }, depth + 1) : this.#placeholder(part, place);
    if (place !== 'card' && place !== 'badge') return safe;

    // Of a stack, only the cards that differ count as changed.
    const isChanged = this.#changes === changesBefore && this.#before?.has(JSON.stringify(written)) === false;
    if (isChanged) this.#changes++;
    if (isChanged || this.told.length === toldBefore) {
      this.told.push({ type: place === 'badge' ? place : textOf(type ?? place), subject: subjectOf(part), isChanged });
    }
    return isChanged ? { ...safe, [CHANGED]: true } : safe;
  }

  #drawn(part: Config, depth: number): Config {
    const { cards, card, row, entities, badges, features, header, footer, conditions, ...rest } = part;
    const safe = this.#settings(rest);
    if (cards) safe.cards = this.#parts(cards, 'card', depth);
    if (row) safe.row = this.#part(row, 'row', depth);
    if (badges) safe.badges = this.#parts(badges, 'heading_badge', depth);
    if (features) safe.features = this.#parts(features, 'feature', depth);
    if (header) safe.header = this.#part(header, 'strip', depth);
    if (footer) safe.footer = this.#part(footer, 'strip', depth);
    if (conditions) safe.conditions = this.#conditions(conditions);
    if (isConfig(card)) safe.card = this.#part({ type: 'entities', ...card }, 'card', depth);
    if (entities) safe.entities = this.#entities(entities, part.type === 'entities', depth);
    // It is a button row, but insists on an action.
    if (part.type === 'call-service') safe.type = 'button';
    if (part.type === 'markdown') {
      const content = textOf(safe.content ?? '');
      this.hasTemplates ||= hasTemplate(content);
      safe.content = safeMarkdown(content);
    }
    return safe;
  }

  /** Only an entities card makes an element of each one. The other cards get no `type`, so that none can. */
  #entities(entities: unknown, areRows: boolean, depth: number): unknown[] {
    return listed(entities).flatMap((entry): unknown[] => {
      if (isEntityId(entry)) {
        this.#note(entry);
        return [entry];
      }
      if (areRows) return [this.#part(entry, 'row', depth)];
      // A statistic's id has a colon.
      const { type, conditions, ...rest } = isConfig(entry) ? entry : ({ entity: entry } as Config);
      if (type !== undefined) this.#leaveOut(textOf(type));
      if (/^\w+[.:]\w+$/.test(textOf(rest.entity ?? ''))) {
        return [{ ...this.#settings(rest), ...(conditions ? { conditions: this.#conditions(conditions) } : {}) }];
      }
      this.#leaveOut(textOf(rest.entity ?? 'entities'));
      return [];
    });
  }

  #settings({ visibility, ...rest }: Config): Config {
    const safe = safeSettings(rest, (name, value) => this.#leaveOut(name, value));
    if (isEntityId(safe.entity)) this.#note(safe.entity);
    if (visibility) safe.visibility = this.#conditions(visibility);
    return safe;
  }

  /** A condition that cannot be judged counts as met. */
  #conditions(written: unknown): unknown[] {
    const plain = listed(written).filter((condition) => isPlainCondition(condition));
    this.hasConditions ||= plain.length > 0;
    this.hasUnjudgedConditions ||= plain.length < listed(written).length;
    return this.#showAll ? [] : plain;
  }

  #placeholder(part: Config, place: Place): PlaceholderConfig {
    const { grid_options, layout_options, view_layout, visibility } = part;
    return {
      ...this.#settings({ grid_options, layout_options, view_layout, visibility }),
      type: PLACEHOLDER_TYPE,
      place,
      names: textOf(part.type ?? ''),
      subject: subjectOf(part),
      addresses: addressesIn(part),
    };
  }

  #note(entity: string): void {
    if (!this.#before?.has(JSON.stringify(entity))) this.newEntities.add(entity);
  }

  #leaveOut(name: string, value?: unknown): void {
    this.leftOut.set(name, new Set([...(this.leftOut.get(name) ?? []), ...addressesIn(value)]));
  }
}

const subjectOf = ({ title, heading, name, entity, camera_image, area }: Config) =>
  [title, heading, name, entity, camera_image, area].find((each) => typeof each === 'string')?.slice(0, MAX_SUBJECT);
