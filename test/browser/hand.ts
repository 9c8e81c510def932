import type { CDPSession, Locator, Page } from 'playwright-core';

interface Point {
  x: number;
  y: number;
}

const KEYS = { Enter: { windowsVirtualKeyCode: 13, text: '\r' }, ' ': { windowsVirtualKeyCode: 32, text: ' ' } };

export const centreOf = (control: Locator): Promise<Point> =>
  control.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return { x: x + width / 2, y: y + height / 2 };
  });

/** Real input that waits for nothing. Each event carries the time at which it was made, however late it arrives. */
export class Hand {
  readonly #browser: CDPSession;

  private constructor(browser: CDPSession) {
    this.#browser = browser;
  }

  static async on(page: Page): Promise<Hand> {
    return new Hand(await page.context().newCDPSession(page));
  }

  async tap(point: Point, at: number): Promise<void> {
    const timestamp = at / 1000;
    await Promise.all([
      this.#browser.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: [point], timestamp }),
      this.#browser.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [], timestamp }),
    ]);
  }

  async click(point: Point, at: number): Promise<void> {
    const event = { ...point, button: 'left', clickCount: 1, timestamp: at / 1000 } as const;
    for (const type of ['mousePressed', 'mouseReleased'] as const)
      await this.#browser.send('Input.dispatchMouseEvent', { type, ...event });
  }

  async key(key: keyof typeof KEYS, at: number, held?: 'held'): Promise<void> {
    const event = { key, ...KEYS[key], timestamp: at / 1000 };
    await this.#browser.send('Input.dispatchKeyEvent', { type: 'keyDown', autoRepeat: Boolean(held), ...event });
    await this.#browser.send('Input.dispatchKeyEvent', { type: 'keyUp', ...event });
  }

  /** Presses a control once it has settled, and gives the time of that. */
  async deliberately(how: 'tap' | 'click', control: Locator): Promise<number> {
    await control.click({ trial: true });
    const point = await centreOf(control);
    const at = Date.now();
    await this[how](point, at);
    return at;
  }
}
