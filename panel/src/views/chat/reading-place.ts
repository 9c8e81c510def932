/** Keeps the row that is being read still while rows come, go and grow above it. Safari does not do so itself. */
export class ReadingPlace {
  #row: HTMLElement | undefined;
  #offset = 0;

  /** Remembers the first row that starts in view. Rows are placed relative to `scroller`. */
  mark(scroller: HTMLElement): HTMLElement | undefined {
    const rows = [...scroller.querySelectorAll<HTMLElement>('.row')];
    const { scrollTop, clientHeight } = scroller;
    const begun = rows.filter(({ offsetTop }) => offsetTop < scrollTop + clientHeight);
    this.hold(begun.find(({ offsetTop }) => offsetTop >= scrollTop) ?? begun.at(-1));
    return this.#row;
  }

  hold(row: HTMLElement | undefined): void {
    this.#row = row;
    this.#offset = row?.offsetTop ?? 0;
  }

  /** Scrolls by as much as the remembered row has moved, and gives that distance. */
  restore(scroller: HTMLElement, scrollTop: number): number {
    if (!this.#row?.isConnected) return 0;
    const moved = this.#row.offsetTop - this.#offset;
    this.#offset += moved;
    if (moved) scroller.scrollTop = scrollTop + moved;
    return moved;
  }
}
