import { isHit, meaningOf, type Point } from './controls.ts';
import { controlsOnScreen } from './on-screen.ts';
import { measureScrolling, type Scrolling } from './scrolling.ts';

/** Longer than a double tap, and shorter than it takes to read a control and aim at it. */
export const SETTLE_MS = 500;
/** No more than the gap between two buttons. */
const DRIFT_PX = 8;
/** The shared styles let no pointer reach a control that has this attribute. */
const SETTLING = 'data-settling';

interface Sighting {
  box: DOMRect;
  /** Where its centre came to rest. */
  rest: Point;
  scrolling: Scrolling;
  /** When the content around it last grew or shrank. */
  resizedAt: number;
  meaning: string;
  since: number;
}

const contains = ({ left, right, top, bottom }: DOMRect, { x, y }: Point) =>
  x >= left && x <= right && y >= top && y <= bottom;

function sight(control: Element, scrolling: Scrolling, now: number, before?: Sighting): Sighting {
  const box = control.getBoundingClientRect();
  const centre = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
  const resizedAt = before && scrolling.range !== before.scrolling.range ? now : (before?.resizedAt ?? -Infinity);
  const fresh = { box, scrolling, resizedAt, meaning: meaningOf(control), rest: centre, since: now };
  if (before?.meaning !== fresh.meaning) return fresh;
  const rest = { ...before.rest };
  // The reader's own scrolling is no surprise. Scrolling that follows new content is.
  if (now > resizedAt + SETTLE_MS) {
    rest.x -= scrolling.x - before.scrolling.x;
    rest.y -= scrolling.y - before.scrolling.y;
  }
  return Math.hypot(centre.x - rest.x, centre.y - rest.y) > DRIFT_PX ? fresh : { ...fresh, rest, since: before.since };
}

/** Knows since when each control in view has been what and where it is. */
export class Settling {
  /** The control under a finger. The press was in time, so it may finish although the control moves. */
  pressed: Element | undefined;
  /** Whatever else comes to lie here counts as new, such as a control that a closing dialog uncovers. */
  lastTap: (Point & { control: Element | undefined; at: number }) | undefined;
  readonly #controls: Set<Element>;
  #sightings = new Map<Element, Sighting>();
  #scheduled = false;
  #release: ReturnType<typeof setTimeout> | undefined;

  constructor(host: Element) {
    this.#controls = controlsOnScreen(host, SETTLING, () => this.surveySoon());
  }

  /** After the next frame: its layout is then paid for, and the transcript has scrolled. */
  surveySoon(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    requestAnimationFrame(() =>
      setTimeout(() => {
        this.#scheduled = false;
        this.survey();
      }),
    );
  }

  /** A pointer can reach a control before the browser has reported it, or before the next survey. */
  catchUp(control: Element | undefined, point: Point): void {
    if (control && !this.#controls.has(control) && isHit(control, point)) this.#controls.add(control);
    this.survey();
  }

  survey(): void {
    const now = performance.now();
    const scrollingOf = measureScrolling();
    const tap = this.lastTap;
    const before = this.#sightings;
    this.#sightings = new Map();
    for (const control of this.#controls) {
      const sighting = sight(control, scrollingOf(control), now, before.get(control));
      if (tap && control !== tap.control && contains(sighting.box, tap))
        sighting.since = Math.max(sighting.since, tap.at);
      this.#sightings.set(control, sighting);
    }
    for (const control of before.keys()) if (!this.#sightings.has(control)) control.removeAttribute(SETTLING);
    this.#mark();
  }

  isSettling(control: Element, at: number): boolean {
    return at < (this.#sightings.get(control)?.since ?? -Infinity) + SETTLE_MS;
  }

  /** Whether a press was on a settling control. The event cannot tell, since it falls through to what lies beneath. */
  isSettlingAt(point: Point, at: number): boolean {
    return [...this.#sightings].some(([control, { box }]) => {
      if (!this.isSettling(control, at) || !contains(box, point)) return false;
      const marked = control.hasAttribute(SETTLING);
      control.removeAttribute(SETTLING);
      const hit = isHit(control, point);
      control.toggleAttribute(SETTLING, marked);
      return hit;
    });
  }

  #mark(): void {
    const now = performance.now();
    let next = Infinity;
    for (const [control, { since }] of this.#sightings) {
      const settling = this.isSettling(control, now);
      control.toggleAttribute(SETTLING, settling && control !== this.pressed);
      if (settling) next = Math.min(next, since + SETTLE_MS);
    }
    clearTimeout(this.#release);
    if (next < Infinity) this.#release = setTimeout(() => this.#mark(), Math.ceil(next - now));
  }
}
