// Indirect jumps and calls, each with the places that it went to.

import { byId, element, link, meter, span } from "perch/dom.js";
import { formatCount, formatShare } from "perch/format.js";
import { findCode } from "perch/listing.js";
import { RowList } from "perch/row-list.js";

/** @import { Store } from "perch/store.js" */

export class BranchView {
  /** @param {Store} store */
  constructor(store) {
    this.store = store;
    this.rows = (store.profile.branches ?? []).flatMap((site) => [
      { address: site.from, symbol: site.symbol, count: site.count, site, isSite: true },
      ...site.targets.map(({ to, ...rest }) => ({ address: to, ...rest, site, isSite: false })),
    ]);
    this.list = new RowList(byId("branches-box"), {
      makeRow: (index) => this.#makeRow(index),
      onOpen: (index) => this.#opener(index)?.(),
    });
  }

  /** @param {number} index */
  #opener(index) {
    const { address, symbol, site, isSite } = this.rows[index];
    const code = findCode(this.store.profile, address, symbol, isSite ? site.dso : undefined);
    return code && (() => this.store.update({ view: "code", code }));
  }

  /** @param {number} index */
  #makeRow(index) {
    const { address, symbol, count, site, isSite } = this.rows[index];
    const open = this.#opener(index);
    return element(
      "div",
      { className: isSite ? "site" : "" },
      span("number", formatCount(count)),
      isSite ? span("") : meter(formatShare(count, site.count), count / site.count),
      span("name", isSite ? "" : "↳ ", open ? link(symbol, open) : symbol),
      span("name muted", isSite ? `${address} in ${site.dso}` : address),
    );
  }

  draw() {
    this.list.resize(this.rows.length);
  }
}
