// The row of tabs. A view with nothing to show has none.

import { byId, element, onKeys, span } from "perch/dom.js";

/** @import { Store } from "perch/store.js" */

/** @param {Store} store */
function listViews({ profile: { isComparison, listings, branches, quality } }) {
  return [
    { id: "flame", title: "Flame graph", isOffered: true },
    { id: "functions", title: "Functions", isOffered: !isComparison },
    { id: "code", title: "Code", isOffered: listings.length > 0 },
    { id: "branches", title: "Indirect branches", isOffered: !!branches?.length },
    { id: "quality", title: "Quality", isOffered: !!quality },
  ].filter(({ isOffered }) => isOffered);
}

/**
 * Gives the function that draws them and shows the chosen view's panel.
 * @param {Store} store
 */
export function startTabs(store) {
  const views = listViews(store);
  const opens = views.map(
    ({ id }) =>
      () =>
        store.update({ view: id }),
  );
  const tabs = views.map(({ id, title }, i) =>
    element("button", { id: `${id}-tab`, role: "tab", onclick: opens[i] }, title),
  );
  const warnings = store.profile.warnings?.length;
  if (warnings) tabs[tabs.length - 1].append(span("badge", String(warnings)));
  byId("tabs").append(...tabs);
  onKeys(document.body, Object.fromEntries(opens.map((open, i) => [i + 1, open])));

  let shown = "";
  return () => {
    const { view } = store.state;
    views.forEach(({ id }, i) => {
      tabs[i].ariaSelected = String(id === view);
      byId(id).hidden = id !== view;
    });
    if (view !== shown) byId(`${view}-box`).focus();
    shown = view;
  };
}
