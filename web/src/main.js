// Loads the profile and ties the views to the store.

import { BranchView } from "perch/branch-view.js";
import { CodeView } from "perch/code-view.js";
import { drawDetails } from "perch/details.js";
import { byId, onKeys } from "perch/dom.js";
import { FlameView } from "perch/flame-view.js";
import { startHeader } from "perch/header.js";
import { loadProfile } from "perch/profile.js";
import { drawQuality } from "perch/quality-view.js";
import { Store } from "perch/store.js";
import { TableView } from "perch/table-view.js";
import { startTabs } from "perch/tabs.js";
import { startTheme } from "perch/theme.js";
import { Timeline } from "perch/timeline.js";

/** @param {Store} store */
function start(store) {
  const { isComparison } = store.profile;
  const flame = new FlameView(store);
  /** @type {Record<string, { draw: () => unknown }>} */
  const views = {
    flame,
    functions: new TableView(store),
    code: new CodeView(store),
    branches: new BranchView(store),
    quality: { draw: () => drawQuality(store) },
  };
  const timeline = isComparison ? null : new Timeline(store);
  const drawHeader = startHeader(store);
  const drawTabs = startTabs(store);
  byId("timeline").hidden = isComparison;

  store.onChange = () => {
    const { view } = store.state;
    const hasDetails = !isComparison && (view === "flame" || view === "functions");
    byId("details").hidden = !hasDetails;
    drawHeader();
    drawTabs();
    timeline?.draw();
    if (hasDetails) drawDetails(store);
    views[view].draw();
  };
  addEventListener("resize", store.onChange);

  const switchTheme = startTheme(store.onChange);
  const showHelp = () => /** @type {HTMLDialogElement} */ (byId("help")).showModal();
  byId("theme").onclick = switchTheme;
  byId("show-help").onclick = showHelp;
  onKeys(document.body, {
    "?": showHelp,
    d: switchTheme,
    i: () => flame.invert(),
    t: () => timeline?.list.box.focus(),
    a: () => store.state.frame !== null && store.showCodeOf(store.state.frame),
  });
}

try {
  const store = new Store(await loadProfile());
  byId("app").hidden = false;
  byId("loading").hidden = true;
  start(store);
  performance.mark("ready");
} catch (error) {
  Object.assign(byId("loading"), {
    hidden: false,
    textContent: `Cannot show the profile: ${error}`,
  });
  throw error;
}
