// What is new, gone and changed since an earlier run.

import { busyButton, errorNotice, h, notice, redraw } from "shared/dom.js";
import { currentParams, hashWith, navigate, onNavigate } from "shared/navigation.js";
import { dateTimeText, fieldName, language, messageText, numberText, t, valueName } from "shared/words.js";
import { download, get, latestOnly, loading, showingErrors } from "app/api.js";
import { pageOf } from "view/table.js";
import { definitionList, valueText } from "view/values.js";

const BADGE_CLASSES = { new: "good", gone: "bad", changed: "active", unreachable: "neutral" };

const CELLS_IN_SUMMARY = 3; // of the user's row; the others are shown on a click

const isClosure = (change) => change.field === "closure" && Boolean(change.new);
const emptyMessage = (name) => h("p.card.empty", t(`changes.${name}`));

/** Shows the tab of changes in `parent`, and returns a function that redraws it. */
export function showChanges(parent, results, signal) {
  const [errorBox, content] = [h("div"), h("div")];
  const ask = latestOnly((old) => get(`${results.path}/changes`, { language, ...(old && { old }) }));
  redraw(parent, errorBox, content);
  let asked, answer; // the id of the earlier run that was last requested, and the server's response

  async function show(params) {
    if (results.run.state !== "finished") return redraw(content, emptyMessage("unfinished"));
    if (asked !== params.get("old")) {
      [asked, answer] = [params.get("old"), null];
      if (!content.querySelector("select")) redraw(content, loading());
      answer = await showingErrors(errorBox, () => ask(asked));
    }
    if (answer)
      redraw(
        content,
        answer.earlier.length && toolbar(),
        answer.cautions.map((caution) => notice(messageText(caution))),
        closureNotice(answer.changes),
        answer.old ? changeList(answer.changes, currentParams()) : emptyMessage("first"),
      );
  }

  /** Returns the menu of earlier runs to compare with, and the download button. */
  function toolbar() {
    const option = (run) =>
      h(
        "option",
        { value: run.id, selected: run.id === answer.old },
        t("changes.option", { name: run.name, moment: dateTimeText(run.started_at) }),
      );
    const select = h(
      "select",
      { onchange: () => navigate(hashWith({ old: select.value, page: null })), "data-key": "old" },
      !answer.old && h("option"),
      answer.earlier.map(option),
    );
    const name = `${t("changes.file")}-${answer.old}-${results.run.id}.xlsx`;
    const wanted = { old: answer.old, change: chosenKind(answer.changes, currentParams()), language };
    const save = () => showingErrors(errorBox, () => download(`${results.path}/changes`, wanted, name));
    return h(
      "div.row.spread",
      h("label.row", t("changes.against"), select),
      busyButton("button.primary", t("toolbar.download"), save, { disabled: !answer.changes.length }),
    );
  }

  onNavigate(show, signal);
  return () => show(currentParams());
}

/** Returns the kind of change that is filtered, or "" for all. Another earlier run may have none of the chosen kind. */
const chosenKind = (changes, params) => changes.find(({ change }) => change === params.get("change"))?.change ?? "";

/** Returns a notice that names the companies whose sites have begun to say that they have closed, if there are any. */
function closureNotice(changes) {
  const names = new Set(changes.filter(isClosure).map(({ id, name }) => name || id));
  return names.size && errorNotice(`${valueName("doubt", "ceased")}: ${[...names].join(", ")}`);
}

/** Returns the user's row, folded to its first cells. */
function ownCells(cells) {
  const summary = cells
    .slice(0, CELLS_IN_SUMMARY)
    .map(([header, cell]) => `${header}: ${cell}`)
    .join(" · ");
  return cells.length > CELLS_IN_SUMMARY
    ? h("details", h("summary", summary), definitionList(cells.slice(CELLS_IN_SUMMARY)))
    : h("small", summary);
}

/** Returns one page of the changes, under buttons that filter them by kind. */
function changeList(changes, params) {
  if (!changes.length) return emptyMessage("none");
  const kind = chosenKind(changes, params);
  const { shown, pager } = pageOf(
    changes.filter(({ change }) => !kind || change === kind),
    params,
  );
  const toggle = ([name, members]) => {
    const onclick = () => navigate(hashWith({ change: name !== kind && name, page: null }));
    const companies = new Set(members.map((each) => each.id)).size;
    return h(
      "button.toggle",
      { onclick, ariaPressed: String(name === kind), "data-key": name },
      `${t(`changes.${name}`)}: ${numberText(companies)}`,
    );
  };
  const header = ["table.name", "changes.change", "changes.old", "changes.now"].map((name) =>
    h("th", { scope: "col" }, t(name)),
  );
  return h(
    "div.card",
    h("div.bar", [...Map.groupBy(changes, ({ change }) => change)].map(toggle)),
    h("table.changes", h("thead", h("tr", header)), h("tbody", shown.map(tableRow))),
    h(
      "div.pager",
      pager(() => scrollTo(0, 0)),
    ),
  );
}

/** Returns the table row of one change. */
function tableRow({ change, id, name, field, old, new: now, cells }) {
  const title =
    change === "gone"
      ? h("strong", name || id)
      : h("a", { href: hashWith({ tab: null, page: null, open: id }) }, name || id);
  const text = (value) => valueText(field, value.split("; "));
  return h(
    "tr",
    h("td", title, name && !id.startsWith("row/") && h("small", id), ownCells(cells)),
    h(
      "td",
      h(
        `span.badge.${field === "closure" && now ? "bad" : BADGE_CLASSES[change]}`,
        change === "changed" ? fieldName(field) : t(`changes.${change}`),
      ),
    ),
    h("td.quiet", { "data-label": t("changes.old") }, text(old)),
    h("td", { "data-label": t("changes.now") }, text(now)),
  );
}
