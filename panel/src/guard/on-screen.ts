import { CONTROL } from './controls.ts';

/** These can move a control without changing the DOM, and do not leave their shadow root. */
const SHIFTS = ['scroll', 'load', 'transitionend'];

/** Keeps the controls in view, through every shadow root under `host`, and says when any may have changed. */
export function controlsOnScreen(host: Element, ignoredAttribute: string, changed: () => void): Set<Element> {
  const controls = new Set<Element>();
  const sizes = new ResizeObserver(changed);
  const view = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) controls[isIntersecting ? 'add' : 'delete'](target);
    changed();
  });
  const mutations = new MutationObserver((records) => {
    for (const { addedNodes, removedNodes } of records) {
      for (const node of [...removedNodes, ...addedNodes]) if (node instanceof Element) visit(node);
    }
    if (records.some(({ attributeName }) => attributeName !== ignoredAttribute)) changed();
  });

  function visit(element: Element): void {
    const { shadowRoot, isConnected } = element;
    const follow = isConnected ? 'observe' : 'unobserve';
    if (element.matches(CONTROL)) view[follow](element);
    if (!isConnected) controls.delete(element);
    for (let child = element.firstElementChild; child; child = child.nextElementSibling) visit(child);
    if (!shadowRoot) return;
    sizes[follow](element);
    mutations.observe(shadowRoot, { subtree: true, childList: true, characterData: true, attributes: true });
    for (const type of SHIFTS) shadowRoot.addEventListener(type, changed, { capture: true, passive: true });
    for (const child of shadowRoot.children) visit(child);
  }

  visit(host);
  return controls;
}
