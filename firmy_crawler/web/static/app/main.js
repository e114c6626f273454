// The app: a bar at the top, and one of four screens below it.

import { only } from "shared/address.js";
import { embedded, h, redraw } from "shared/dom.js";
import { languageSwitch, t } from "shared/words.js";
import { showRun } from "app/run/run.js";
import { showRuns } from "app/runs.js";
import { switchScreens } from "app/screens.js";
import { showLaunch } from "app/start/launch.js";
import { showStart } from "app/start/start.js";

const SCREENS = { run: showRun, job: showLaunch, runs: showRuns, start: showStart };
const screenOf = (address) => Object.keys(SCREENS).find((name) => address.has(name)) ?? "start";
const links = {
  start: h("a", { href: only({ start: "list" }) }, t("app.new")),
  runs: h("a", { href: only({ runs: "all" }) }, t("app.runs")),
};
const demo = embedded("settings").demo && h("span.demo", t("app.demo"));
document.body.prepend(
  h("header.top", h("div", h("strong", t("app.name")), h("nav.tabs", Object.values(links)), demo, languageSwitch())),
);

switchScreens(
  (address) => [screenOf(address), address.get("run"), address.get("job")].join(),
  (address, signal) => {
    const name = screenOf(address);
    const screen = h("div");
    for (const [each, link] of Object.entries(links)) link.ariaCurrent = each === name ? "page" : null;
    redraw(document.querySelector("main"), screen);
    SCREENS[name](screen, address, signal);
  },
);
