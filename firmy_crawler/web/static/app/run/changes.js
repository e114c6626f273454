// What is new, gone and changed since an earlier run.

import { changed, current, follow, go } from "shared/address.js";
import { busyButton, h, redraw } from "shared/dom.js";
import { notice } from "shared/notices.js";
import { fieldName, language, moment, number, t, worded } from "shared/words.js";
import { download, get, latestOnly, loading, reporting } from "app/api.js";
import { pageOf } from "view/pager.js";
import { valueText } from "view/values.js";

const TONES = { new: "good", gone: "bad", changed: "active", unreachable: "neutral" };

const message = (name) => h("p.card.empty", t(`changes.${name}`));

export function showChanges(parent, results, signal) {
  const [trouble, content] = [h("div"), h("div")];
  const ask = latestOnly((old) => get(`${results.path}/changes`, old ? { old } : {}));
  redraw(parent, trouble, content);
  let asked, answer;

  async function show(address) {
    if (results.run.state !== "finished") return redraw(content, message("unfinished"));
    if (asked !== address.get("old")) {
      [asked, answer] = [address.get("old"), null];
      if (!content.querySelector("select")) redraw(content, loading());
      answer = await reporting(trouble, () => ask(asked));
    }
    if (answer)
      redraw(
        content,
        answer.earlier.length && toolbar(),
        answer.cautions.map((caution) => notice(worded(caution))),
        answer.old ? list(answer.changes, current()) : message("first"),
      );
  }

  function toolbar() {
    const option = (run) =>
      h(
        "option",
        { value: run.id, selected: run.id === answer.old },
        t("changes.option", { name: run.name, moment: moment(run.started_at) }),
      );
    const select = h(
      "select",
      { onchange: () => go(changed({ old: select.value, page: null })), "data-key": "old" },
      !answer.old && h("option"),
      answer.earlier.map(option),
    );
    const name = `${t("changes.file")}-${answer.old}-${results.run.id}.xlsx`;
    const wanted = { old: answer.old, change: chosenKind(answer.changes, current()), language };
    const save = () => reporting(trouble, () => download(`${results.path}/changes`, wanted, name));
    return h(
      "div.row.spread",
      h("label.row", t("changes.against"), select),
      busyButton("button.primary", t("toolbar.download"), save, { disabled: !answer.changes.length }),
    );
  }

  follow(show, signal);
  return () => show(current());
}

/** Returns the kind of change that is filtered, or "" for all. Another earlier run may have none of the chosen kind. */
const chosenKind = (changes, address) => changes.find(({ change }) => change === address.get("change"))?.change ?? "";

function list(changes, address) {
  if (!changes.length) return message("none");
  const kind = chosenKind(changes, address);
  const { shown, pager } = pageOf(
    changes.filter(({ change }) => !kind || change === kind),
    address,
  );
  const toggle = ([name, members]) => {
    const onclick = () => go(changed({ change: name !== kind && name, page: null }));
    const companies = new Set(members.map((each) => each.id)).size;
    return h(
      "button.toggle",
      { onclick, ariaPressed: String(name === kind), "data-key": name },
      `${t(`changes.${name}`)}: ${number(companies)}`,
    );
  };
  const header = ["table.name", "changes.change", "changes.old", "changes.now"].map((name) =>
    h("th", { scope: "col" }, t(name)),
  );
  return h(
    "div.card",
    h("div.bar", [...Map.groupBy(changes, ({ change }) => change)].map(toggle)),
    h("table.changes", h("thead", h("tr", header)), h("tbody", shown.map(line))),
    h(
      "div.pager",
      pager(() => scrollTo(0, 0)),
    ),
  );
}

function line({ change, id, name, field, old, new: now }) {
  const title =
    change === "gone"
      ? h("strong", name || id)
      : h("a", { href: changed({ tab: null, page: null, open: id }) }, name || id);
  const text = (value) => valueText(field, value.split("; "));
  return h(
    "tr",
    h("td", title, name && h("small", id)),
    h("td", h(`span.badge.${TONES[change]}`, change === "changed" ? fieldName(field) : t(`changes.${change}`))),
    h("td.quiet", { "data-label": t("changes.old") }, text(old)),
    h("td", { "data-label": t("changes.now") }, text(now)),
  );
}
