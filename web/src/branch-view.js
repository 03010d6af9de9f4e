// Indirect jumps and calls, each with the places that it went to.

import { sumOf } from "perch/counters.js";
import { byId, element, link, meter, span } from "perch/dom.js";
import { formatCount, formatShare } from "perch/format.js";
import { findCode } from "perch/listing.js";
import { RowList } from "perch/row-list.js";

/** @import { Store } from "perch/store.js" */

/**
 * The branches that were taken in the selection, each followed by its targets, commonest first.
 * @param {Store} store
 */
function listRows({ profile: { branches = [], branchCounters = [] }, counters }) {
  /** @type {<T extends { count: number }>(items: T[]) => T[]} */
  const ranked = (items) => items.filter(({ count }) => count).sort((a, b) => b.count - a.count);
  let next = 0;
  const sites = branches.map((site) => {
    const targets = site.targets.map((target) => ({
      ...target,
      count: sumOf(counters, branchCounters[next++]),
    }));
    return { ...site, targets, count: targets.reduce((sum, { count }) => sum + count, 0) };
  });
  return ranked(sites).flatMap((site) => [
    { address: site.from, symbol: site.symbol, count: site.count, site, isSite: true },
    ...ranked(site.targets).map(({ to, ...rest }) => ({
      address: to,
      ...rest,
      site,
      isSite: false,
    })),
  ]);
}

export class BranchView {
  /** @param {Store} store */
  constructor(store) {
    this.store = store;
    this.rows = listRows(store);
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
    this.rows = listRows(this.store);
    byId("branches-note").textContent = this.store.counters.note;
    byId("branches-empty").hidden = this.rows.length > 0;
    this.list.resize(this.rows.length);
  }
}
