// Starts the app: a bar at the top, and below it the one of four screens that the URL names.

import { embeddedJson, h, redraw } from "shared/dom.js";
import { hashOf, switchScreens } from "shared/navigation.js";
import { languageSwitch, t } from "shared/words.js";
import { showRun } from "app/run/run.js";
import { showRuns } from "app/runs.js";
import { showLaunch, showStart } from "app/start/start.js";

const SCREENS = { run: showRun, job: showLaunch, runs: showRuns, start: showStart };
const screenOf = (params) => Object.keys(SCREENS).find((name) => params.has(name)) ?? "start";
const links = {
  start: h("a", { href: hashOf({ start: "list" }) }, t("app.new")),
  runs: h("a", { href: hashOf({ runs: "all" }) }, t("app.runs")),
};
const demo = embeddedJson("settings").demo && h("span.demo", t("app.demo"));
document.body.prepend(
  h("header.top", h("div", h("strong", t("app.name")), h("nav.tabs", Object.values(links)), demo, languageSwitch())),
);

switchScreens(
  (params) => [screenOf(params), params.get("run"), params.get("job")].join(),
  (params, signal) => {
    const name = screenOf(params);
    const screen = h("div");
    for (const [each, link] of Object.entries(links)) link.ariaCurrent = each === name ? "page" : null;
    redraw(document.querySelector("main"), screen);
    SCREENS[name](screen, params, signal);
  },
);
