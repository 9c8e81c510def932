import { controlOf, meaningOf } from './controls.ts';
import { SETTLE_MS, Settling } from './settling.ts';

/** What an input was meant for. */
interface Aim {
  control: Element | undefined;
  meaning: string | undefined;
  at: number;
}

const FIRST = { capture: true };

const aimOf = (event: Event, control = controlOf(event)): Aim => ({
  control,
  meaning: control && meaningOf(control),
  at: event.timeStamp,
});

const isSame = (one: Aim, other: Aim) => one.control === other.control && one.meaning === other.meaning;

function refuse(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/**
 * Keeps input from a control that it cannot have been meant for: one that has just appeared, moved or changed its
 * meaning. Times are the events' own, so a tap that waited for a busy page is judged by when it was made.
 */
export function guardInput(host: HTMLElement): void {
  const settling = new Settling(host);
  guardClicks(host, settling);
  guardKeys(host, settling);
}

/** A click is judged by the moment when its finger or button went down. */
function guardClicks(host: HTMLElement, settling: Settling): void {
  let press: (Aim & { early: boolean }) | undefined;
  let lastClick: Aim | undefined;

  const near = (event: PointerEvent) => {
    const control = controlOf(event);
    if (control) settling.catchUp(control, event);
  };
  const down = (event: PointerEvent) => {
    settling.pressed = undefined;
    settling.catchUp(controlOf(event), event);
    press = { ...aimOf(event), early: settling.isSettlingAt(event, event.timeStamp) };
    if (!press.early) settling.pressed = press.control;
  };
  const end = () => {
    press = settling.pressed = undefined;
    settling.surveySoon();
  };
  const isStray = (aim: Aim): boolean => {
    // A screen reader or a key clicks without a press, and does not aim by place.
    if (!press)
      return Boolean(aim.control && lastClick && aim.at < lastClick.at + SETTLE_MS && !isSame(aim, lastClick));
    if (press.early) return true;
    if (!aim.control) return false;
    if (aim.control === press.control) return !isSame(aim, press);
    settling.survey();
    return settling.isSettling(aim.control, press.at);
  };
  const clicked = (event: MouseEvent) => {
    if (!event.isTrusted) return;
    // A press on a disabled button, or with another mouse button, ends in no click of its own.
    if (event.detail === 0 && press?.control !== controlOf(event)) press = undefined;
    const aim = aimOf(event);
    if (isStray(aim)) refuse(event);
    else if (aim.control) {
      lastClick = aim;
      if (press) settling.lastTap = { ...aim, x: event.x, y: event.y };
    }
    end();
  };
  const keyed = () => {
    press = lastClick = settling.pressed = undefined;
  };

  host.addEventListener('pointerover', near, FIRST);
  host.addEventListener('pointermove', near, FIRST);
  host.addEventListener('pointerdown', down, FIRST);
  host.addEventListener('pointercancel', end, FIRST);
  // A select opens before the click.
  host.addEventListener('mousedown', (event) => press?.early && controlOf(event) && refuse(event), FIRST);
  host.addEventListener('click', clicked, FIRST);
  host.addEventListener('keydown', keyed, FIRST);
}

/** Enter or Space that is held, or comes again at once, counts only for the control that took the first. */
function guardKeys(host: HTMLElement, settling: Settling): void {
  let first: Aim | undefined;

  /** Enter acts in a text field too, where it sends or submits. */
  const aimOfKey = (event: KeyboardEvent) => {
    const control = controlOf(event);
    if (event.key === 'Enter') return aimOf(event, control ?? (event.composedPath()[0] as Element));
    return event.key === ' ' && control ? aimOf(event, control) : undefined;
  };
  const down = (event: KeyboardEvent) => {
    const aim = aimOfKey(event);
    if (aim?.control && first && !isSame(aim, first)) {
      settling.survey();
      const repeated = event.repeat || aim.at < first.at + SETTLE_MS;
      if (repeated || settling.isSettling(aim.control, aim.at)) return refuse(event);
    }
    first = aim;
  };
  // Space clicks when it is let go.
  const up = (event: KeyboardEvent) => {
    const aim = event.key === ' ' && aimOfKey(event);
    if (aim && first && !isSame(aim, first)) refuse(event);
  };
  const movedOn = () => {
    first = undefined;
  };

  host.addEventListener('keydown', down, FIRST);
  host.addEventListener('keyup', up, FIRST);
  host.addEventListener('pointerdown', movedOn, FIRST);
  host.addEventListener('beforeinput', (event) => event.data && movedOn(), FIRST);
}
