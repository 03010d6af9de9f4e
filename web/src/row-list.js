// A scrolling list with a cursor. Only the rows in view exist, so it may be of any length.

import { element, onKeys } from "perch/dom.js";

/** As in style.css. */
export const ROW_HEIGHT = 22;

export class RowList {
  count = 0;
  cursor = -1;
  #drawnAt = 0;
  #body = element("div", { className: "rows-body" });

  /**
   * @param {HTMLElement} box
   * @param {object} actions
   * @param {(index: number) => HTMLElement} actions.makeRow
   * @param {(index: number) => void} [actions.onMove] the user moved the cursor
   * @param {(index: number) => void} [actions.onOpen] Enter or a double click
   * @param {(first: number, end: number) => void} [actions.onDraw]
   */
  constructor(box, actions) {
    this.box = box;
    this.actions = actions;
    Object.assign(box, { tabIndex: 0, role: "listbox" });
    box.classList.add("rows");
    box.append(this.#body);
    box.addEventListener("scroll", () => box.scrollTop !== this.#drawnAt && this.draw());
    const page = () => Math.floor(box.clientHeight / ROW_HEIGHT) - 1;
    onKeys(box, {
      ArrowDown: () => this.move(this.cursor + 1),
      ArrowUp: () => this.move(this.cursor - 1),
      PageDown: () => this.move(this.cursor + page()),
      PageUp: () => this.move(this.cursor - page()),
      Home: () => this.move(0),
      End: () => this.move(this.count - 1),
      Enter: () => this.cursor >= 0 && actions.onOpen?.(this.cursor),
    });
  }

  /**
   * Moves the cursor as the user would.
   * @param {number} index
   */
  move(index) {
    if (!this.count) return;
    this.cursor = Math.max(0, Math.min(this.count - 1, index));
    const top = this.cursor * ROW_HEIGHT;
    const { scrollTop, clientHeight } = this.box;
    this.box.scrollTop = Math.min(top, Math.max(scrollTop, top + ROW_HEIGHT - clientHeight));
    this.actions.onMove?.(this.cursor);
    this.draw();
  }

  /**
   * Brings a row to the middle, unless it is in view.
   * @param {number} index
   */
  reveal(index) {
    const { scrollTop, clientHeight } = this.box;
    const top = index * ROW_HEIGHT;
    if (top < scrollTop || top + ROW_HEIGHT > scrollTop + clientHeight)
      this.box.scrollTop = top - clientHeight / 2;
    this.draw();
  }

  /** @param {number} count */
  setCount(count) {
    this.count = count;
    this.cursor = Math.min(this.cursor, count - 1);
    this.#body.style.height = `${count * ROW_HEIGHT}px`;
  }

  /** @param {number} count */
  resize(count) {
    this.setCount(count);
    this.draw();
  }

  draw() {
    const { scrollTop, clientHeight } = this.box;
    this.#drawnAt = scrollTop;
    const first = Math.floor(scrollTop / ROW_HEIGHT);
    const end = Math.min(this.count, Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT));
    const rows = [];
    for (let index = first; index < end; index++) rows.push(this.#makeRow(index));
    if (this.#body.contains(document.activeElement)) this.box.focus();
    this.#body.replaceChildren(...rows);
    this.box.setAttribute("aria-activedescendant", `${this.box.id}-${this.cursor}`);
    this.actions.onDraw?.(first, end);
  }

  /** @param {number} index */
  #makeRow(index) {
    const row = this.actions.makeRow(index);
    row.classList.add("row");
    row.style.top = `${index * ROW_HEIGHT}px`;
    row.id = `${this.box.id}-${index}`;
    row.role = "option";
    row.ariaSelected = String(index === this.cursor);
    row.onclick ??= ({ detail }) => (detail > 1 ? this.actions.onOpen?.(index) : this.move(index));
    return row;
  }
}
