// What the user has chosen, and what follows from it. Views read it, call `update` and are drawn
// again.

import { addCounters } from "perch/counters.js";
import { listMetrics } from "perch/metrics.js";
import { weigh } from "perch/weights.js";

/** @import { Counters } from "perch/counters.js" */
/** @import { Profile } from "perch/profile.js" */
/** @import { Metric } from "perch/metrics.js" */
/** @import { TimeRange } from "perch/weights.js" */

/**
 * @typedef {object} State
 * @property {string} view
 * @property {Metric} metric
 * @property {Set<number>} threads empty for all
 * @property {TimeRange | null} range
 * @property {string} search
 * @property {number | null} frame the chosen function
 * @property {CodePlace | null} code
 */
/** @typedef {{ listing: number, address?: string }} CodePlace */

/**
 * Text that is a regular expression is taken as one. Capitals make case matter.
 * @param {Profile} profile
 * @param {string} search
 */
function findMatches({ frames }, search) {
  if (!search) return null;
  const flags = search === search.toLowerCase() ? "i" : "";
  let pattern = new RegExp(search.replace(/[^\w\s]/g, "\\$&"), flags);
  try {
    pattern = new RegExp(`${pattern.source}|${new RegExp(search).source}`, flags);
  } catch {
    // Such as "operator[": it still matches as plain text.
  }
  return Uint8Array.from(frames, ({ name, binary }) => +(pattern.test(name) || binary === search));
}

export class Store {
  /** @type {Counters | null} */
  #counters = null;

  /** @param {Profile} profile */
  constructor(profile) {
    this.profile = profile;
    this.metrics = listMetrics(profile);
    /** @type {State} */
    this.state = {
      view: "flame",
      metric: this.metrics[profile.isComparison ? 1 : (profile.wallEvent ?? 0)],
      threads: new Set(),
      range: null,
      search: "",
      frame: null,
      code: null,
    };
    this.weights = this.#weigh(this.state.metric);
    /** The other side of a comparison. */
    this.other = this.#weighOther();
    /** @type {Uint8Array | null} by frame */
    this.matches = null;
    this.onChange = () => {};
  }

  /** @param {Metric} metric */
  #weigh(metric) {
    return weigh(this.profile, metric, this.state.threads, this.state.range);
  }

  #weighOther() {
    const other = this.metrics.find((metric) => metric !== this.state.metric);
    return other && this.profile.isComparison ? this.#weigh(other) : null;
  }

  get counters() {
    return (this.#counters ??= addCounters(this.profile, this.state.threads, this.state.range));
  }

  /** @param {Partial<State>} change */
  update(change) {
    Object.assign(this.state, change);
    if ("threads" in change || "range" in change) this.#counters = null;
    if ("metric" in change || "threads" in change || "range" in change) {
      this.weights = this.#weigh(this.state.metric);
      this.other = this.#weighOther();
    }
    if ("search" in change) this.matches = findMatches(this.profile, this.state.search);
    this.onChange();
  }

  /**
   * Opens a function's listing, if the page has one.
   * @param {number} frame
   */
  showCodeOf(frame) {
    const listing = this.profile.frames[frame]?.listing;
    if (listing !== undefined) this.update({ view: "code", frame, code: { listing } });
  }

  /**
   * In a comparison, the shares of the baseline and of the new profile.
   * @param {number} weight in the profile that is shown
   * @param {number} other
   */
  compare(weight, other) {
    const shares = [other / (this.other?.sum || 1), weight / (this.weights.sum || 1)];
    const [before, after] = this.state.metric === this.metrics[0] ? shares.reverse() : shares;
    return { before, after };
  }
}
