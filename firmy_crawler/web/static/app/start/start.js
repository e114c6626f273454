// The first screen: four ways to say which companies to crawl, and any run that waits for its user.

import { follow, go, only } from "shared/address.js";
import { busyButton, embedded, h, redraw } from "shared/dom.js";
import { notice } from "shared/notices.js";
import { t } from "shared/words.js";
import { get, post, reporting } from "app/api.js";
import { announceScreen, tabLinks } from "app/screens.js";
import { directoryForm } from "app/start/directory.js";
import { checkbox } from "app/start/fields.js";
import { listForm } from "app/start/list.js";
import { placesForm } from "app/start/places.js";
import { questionsForm } from "app/start/questions.js";
import { registerForm } from "app/start/register.js";

const { demo } = embedded("settings");

// Each is `{ element, values() }`. They outlive the screen, so that Back after a refusal finds what was typed.
const forms = {
  list: listForm(demo),
  places: placesForm(demo),
  register: registerForm(demo),
  directory: directoryForm(demo),
};
const ares = checkbox(t("start.ares"), Boolean(demo));
const questions = questionsForm(demo);

export function showStart(parent, _, signal) {
  const [heading, waiting, tabs, fields, trouble] = [
    h("h1", t("start.title")),
    h("div"),
    h("nav.tabs", { ariaLabel: t("start.title") }),
    h("div"),
    h("div"),
  ];
  const submit = h("button.primary", t("start.go"));
  const form = h("form.fields", fields, questions.element, ares.element, h("div.submit", trouble, submit));
  redraw(
    parent,
    h(
      "div.narrow",
      waiting,
      h("div.heading", h("div", heading, h("p.quiet", t("start.lead")))),
      h("div.card", tabs, form),
    ),
  );
  announceScreen(heading);
  let kind;

  follow((address) => {
    kind = Object.keys(forms).find((name) => name === address.get("start")) ?? "list";
    redraw(
      tabs,
      tabLinks(
        Object.keys(forms).map((name) => ({
          changes: { start: name },
          label: t(`start.${name}`),
          isCurrent: name === kind,
        })),
      ),
    );
    redraw(fields, forms[kind].element);
    redraw(trouble);
  }, signal);

  form.onsubmit = (event) => {
    event.preventDefault();
    reporting(trouble, async () =>
      go(only(await post(`crawls/${kind}`, { ...forms[kind].values(), ...questions.values(), ares: ares.input.checked }))),
    );
  };
  reporting(trouble, async () => redraw(waiting, unfinished(await get("runs")).map(reminder)));
}

/** Not those that a later run of the same companies has overtaken. */
const unfinished = (runs) =>
  runs.filter(
    (run) => run.state === "running" || (run.is_recent && run === runs.find((other) => other.name === run.name)),
  );

function reminder(run) {
  const isRunning = run.state === "running";
  const trouble = h("div");
  const resume = () => reporting(trouble, async () => go(only(await post(`runs/${run.id}/continue`))));
  const text = h("span", t(isRunning ? "start.running" : "start.interrupted", run));
  const link = h("a", { href: only({ run: run.id }) }, t("start.show"));
  return [
    notice(h("div.row", text, link, !isRunning && busyButton("button.primary", t("run.continue"), resume))),
    trouble,
  ];
}
