const RADIANS = Math.PI / 180;

/** A mean weighted by time. That of bearings goes round the circle, so that 350° and 10° give 0°. */
export class Mean {
  readonly #isCircular: boolean;
  #duration = 0;
  #x = 0;
  #y = 0;

  constructor(isCircular: boolean) {
    this.#isCircular = isCircular;
  }

  add(value: number, duration: number): void {
    this.#duration += duration;
    this.#x += duration * (this.#isCircular ? Math.cos(value * RADIANS) : value);
    if (this.#isCircular) this.#y += duration * Math.sin(value * RADIANS);
  }

  /** Null with nothing to go by, and for bearings that cancel out. */
  get value(): number | null {
    if (!this.#duration) return null;
    if (!this.#isCircular) return this.#x / this.#duration;
    if (Math.hypot(this.#x, this.#y) < this.#duration * 1e-9) return null;
    const thousandths = Math.round((Math.atan2(this.#y, this.#x) / RADIANS) * 1000);
    return ((thousandths + 360_000) % 360_000) / 1000;
  }
}
