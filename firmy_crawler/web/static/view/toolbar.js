// The search box, and the buttons that copy a link to the view and download it.

import { busyButton, h, toast } from "shared/dom.js";
import { currentParams, hashWith, navigate } from "shared/navigation.js";
import { t } from "shared/words.js";
import { changeSelection } from "view/selection.js";

/** Returns the toolbar. `downloads` has a function for each kind of file, and `toTable()` focuses the table. */
export function createToolbar({ filters, toTable, downloads }) {
  let typed = null; // null between searches, so that only a search's first key adds a step to the history
  const search = h("input", {
    type: "search",
    placeholder: t("toolbar.hint"),
    ariaLabel: t("toolbar.search"),
    spellcheck: false,
  });
  search.oninput = () => {
    const replace = typed !== null;
    typed = search.value;
    changeSelection({ q: typed, open: null }, { replace });
  };
  search.onblur = () => (typed = null);
  search.onkeydown = (event) => {
    if (event.key === "ArrowDown" || event.key === "Enter") toTable();
    else if (event.key !== "Escape") return;
    else if (currentParams().has("open")) navigate(hashWith({ open: null }));
    else changeSelection({ q: null });
    event.preventDefault();
  };

  const filtersButton = h("button.unfold", { ariaExpanded: "false", "aria-controls": filters.id }, t("facets.title"));
  filtersButton.onclick = () => {
    const isOpen = filters.classList.toggle("unfolded");
    filtersButton.ariaExpanded = String(isOpen);
    if (isOpen) filters.querySelector("button").focus();
  };

  const saveButton = (kind) =>
    busyButton(kind === "download" ? "button.primary" : "button", t(`toolbar.${kind}`), () =>
      downloads[kind]().catch((error) => toast(error.message)),
    );
  const downloadButtons = new Map(Object.keys(downloads).map((kind) => [kind, saveButton(kind)]));

  function show(params, selection, hasOwnColumns) {
    const query = params.get("q") ?? "";
    if (search.value !== query) [search.value, typed] = [query, null];
    for (const [kind, button] of downloadButtons) {
      button.disabled = !selection.rows.length;
      button.hidden = kind === "merged" && !hasOwnColumns;
    }
  }

  const element = h(
    "div.toolbar",
    { role: "search" },
    search,
    filtersButton,
    h("button", { onclick: copyLink }, t("toolbar.link")),
    [...downloadButtons.values()],
  );
  return { element, search, show };
}

async function copyLink() {
  try {
    await navigator.clipboard.writeText(location.href);
    toast(t(location.search.includes("key=") ? "toolbar.copied_app" : "toolbar.copied"));
  } catch {
    toast(t("toolbar.not_copied"));
  }
}
