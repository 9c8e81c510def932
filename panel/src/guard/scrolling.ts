import type { Point } from './controls.ts';

/** How far all that surrounds an element is scrolled, and how far it could be. */
export interface Scrolling extends Point {
  range: number;
}

/** Gives a measure that is good for one moment, and reads each ancestor once. */
export function measureScrolling(): (element: Element) => Scrolling {
  const known = new Map<Element, Scrolling>();
  return function around(element): Scrolling {
    const parent = element.assignedSlot ?? element.parentElement ?? (element.parentNode as ShadowRoot | null)?.host;
    if (!parent) return { x: 0, y: 0, range: 0 };
    let sum = known.get(parent);
    if (!sum) {
      const { x, y, range } = around(parent);
      const { scrollLeft, scrollTop, scrollHeight, clientHeight } = parent;
      sum = { x: x + scrollLeft, y: y + scrollTop, range: range + scrollHeight - clientHeight };
      known.set(parent, sum);
    }
    return sum;
  };
}
