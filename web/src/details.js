// The side panel: the chosen function with its callers and callees, or else the hottest functions.

import { byId, element, meter, span } from "perch/dom.js";
import { formatShare, formatWeight } from "perch/format.js";
import { frameLabel, frameOrigin } from "perch/frame-label.js";
import { weighNeighbours } from "perch/weights.js";

/** @import { Store } from "perch/store.js" */

const MOST_ENTRIES = 40;

/**
 * @param {Store} store
 * @param {string} title
 * @param {{ frame: number, weight: number }[]} entries
 * @param {number} whole
 */
function functionList(store, title, entries, whole) {
  const rows = entries.slice(0, MOST_ENTRIES).map(({ frame, weight }) => {
    const onclick = () => {
      store.update({ frame });
      byId("details").focus();
    };
    const share = meter(formatShare(weight, whole), weight / whole);
    const label = frameLabel(store.profile.frames[frame]);
    return element("button", { className: "entry", onclick }, share, label);
  });
  const more = entries.length - rows.length;
  const note = more ? `and ${more} more` : rows.length ? "" : "none";
  return element("section", {}, element("h3", {}, title), ...rows, span("muted", note));
}

/** @param {Store} store */
function hottest(store) {
  const { frameSelf, sum } = store.weights;
  const entries = [];
  for (let frame = 0; frame < frameSelf.length; frame++)
    if (frameSelf[frame]) entries.push({ frame, weight: frameSelf[frame] });
  entries.sort((a, b) => b.weight - a.weight);
  return [functionList(store, "Hottest functions (self)", entries, sum)];
}

/**
 * @param {Store} store
 * @param {number} id
 */
function describe(store, id) {
  const { profile, weights, state } = store;
  const frame = profile.frames[id];
  const { callers, callees } = weighNeighbours(profile, weights, id);
  /** @type {(name: string, weight: number) => HTMLElement} */
  const figure = (name, weight) =>
    span(
      "figure",
      element("b", {}, formatShare(weight, weights.sum)),
      span("muted", `${name} · ${formatWeight(weight, state.metric)}`),
    );
  const close = element("button", { onclick: () => store.update({ frame: null }) }, "Close");
  const showCode = element("button", { onclick: () => store.showCodeOf(id) }, "Show code");
  showCode.hidden = frame.listing === undefined;
  return [
    element("h2", { title: frame.name }, frame.name),
    element("p", { className: "muted" }, frameOrigin(frame)),
    span("bar", figure("self", weights.frameSelf[id]), figure("total", weights.frameTotal[id])),
    span("bar", showCode, close),
    functionList(store, "Callers", callers, weights.frameTotal[id]),
    functionList(store, "Callees", callees, weights.frameTotal[id]),
  ];
}

/** @param {Store} store */
export function drawDetails(store) {
  const { frame } = store.state;
  byId("details").replaceChildren(...(frame === null ? hottest(store) : describe(store, frame)));
}
