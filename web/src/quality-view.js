// How far the profile can be trusted.

import { byId, element, meter, span } from "perch/dom.js";
import { formatCount, formatShare } from "perch/format.js";

/** @import { Profile } from "perch/profile.js" */
/** @typedef {[count: number, what: string, advice?: string | null]} Line */

/**
 * @param {string} title
 * @param {number} whole
 * @param {Line[]} lines
 */
function section(title, whole, lines) {
  const rows = lines
    .filter(([count]) => count)
    .map(([count, what, advice]) =>
      element(
        "div",
        { className: "finding" },
        meter(formatShare(count, whole), count / whole),
        span("number", formatCount(count)),
        span("", what, span("muted", advice ? `: ${advice}` : "")),
      ),
    );
  return element("section", { hidden: !rows.length }, element("h3", {}, title), ...rows);
}

/** @param {Profile} profile */
export function drawQuality({ quality, warnings = [], unlisted = [] }) {
  if (!quality) return;
  const { samples, stacks, frames } = quality;
  const notes = [...warnings, ...unlisted];
  byId("quality-box").replaceChildren(
    element("p", { className: "muted" }, "Of the whole recording, whatever is selected."),
    ...notes.map((note) => element("p", { className: "warning" }, note)),
    element("p", { hidden: notes.length > 0 }, "Nothing of note is lost, cut short or unnamed."),
    section("Samples", samples.recorded + samples.lost, [
      [samples.recorded, "recorded"],
      [samples.lost, "lost", samples.advice],
    ]),
    section("Stacks", stacks.total, [
      [stacks.complete, "complete"],
      [stacks.unchecked, "as recorded, with no fault seen"],
      ...stacks.cut.map(({ count, advice }) => /** @type {Line} */ ([count, "cut short", advice])),
    ]),
    section("Frames", frames.total, [
      [frames.total - frames.unnamed, "named"],
      ...frames.binaries.map(
        ({ unnamed, dso, advice }) => /** @type {Line} */ ([unnamed, `unnamed in ${dso}`, advice]),
      ),
    ]),
  );
}
