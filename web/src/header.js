// The top of the page: what was recorded, the choice of metric, and the search.

import { byId, onKeys } from "perch/dom.js";
import { formatShare } from "perch/format.js";
import { weighMarked } from "perch/weights.js";

/** @import { Store } from "perch/store.js" */

/**
 * Gives the function that draws it.
 * @param {Store} store
 */
export function startHeader(store) {
  const { title, facts } = store.profile;
  document.title = `${title} · perch`;
  Object.assign(byId("title"), { textContent: title, title });
  byId("facts").textContent = facts.join(" · ");

  const metric = /** @type {HTMLSelectElement} */ (byId("metric"));
  metric.append(...store.metrics.map(({ name }) => new Option(name)));
  metric.selectedIndex = store.metrics.indexOf(store.state.metric);
  metric.hidden = store.metrics.length < 2;
  metric.onchange = () => store.update({ metric: store.metrics[metric.selectedIndex] });

  const search = /** @type {HTMLInputElement} */ (byId("search"));
  const leave = () => byId(`${store.state.view}-box`).focus();
  search.oninput = () => store.update({ search: search.value });
  onKeys(search, {
    Enter: leave,
    Escape: () => {
      store.update({ search: (search.value = "") });
      leave();
    },
  });
  onKeys(document.body, { "/": () => search.select() });

  return () => {
    const { profile, weights, matches } = store;
    byId("matched").textContent = matches
      ? `${formatShare(weighMarked(profile, weights, matches), weights.sum)} matched`
      : "";
  };
}
