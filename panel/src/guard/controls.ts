/** What acts when it is pressed. Text fields do not, so the caret can always be placed. */
export const CONTROL = `a[href], button, summary, select, [role='option'], [role='button'],
  label:has([type='checkbox'], [type='radio']), [type='checkbox']:not(label *), [type='radio']:not(label *)`;

export interface Point {
  x: number;
  y: number;
}

export const controlOf = (event: Event) =>
  event.composedPath().find((target): target is Element => target instanceof Element && target.matches(CONTROL));

/** What a person takes a control to do. Lit reuses elements, so the same "Remove" can come to stand in another row. */
export function meaningOf(control: Element): string {
  if (control.matches('summary, [aria-expanded], textarea, input')) return '';
  const row = control.closest('li, tr, .row:not([data-item])');
  const subject = row ?? control.closest('.card, dialog')?.querySelector('h2, h3');
  const name = control.getAttribute('aria-label') ?? control.getAttribute('title') ?? control.textContent;
  return control.getAttribute('href') ?? `${name}\n${subject?.textContent}`;
}

/** Whether a press at this point would reach the control, with nothing lying over it. */
export const isHit = (control: Element, { x, y }: Point) =>
  control.isConnected && control.contains((control.getRootNode() as ShadowRoot).elementFromPoint(x, y));
