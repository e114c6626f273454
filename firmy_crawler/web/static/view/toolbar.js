// The search box, and the ways to take the view elsewhere.

import { changed, current, go } from "shared/address.js";
import { busyButton, h } from "shared/dom.js";
import { toast } from "shared/notices.js";
import { t } from "shared/words.js";
import { narrow } from "view/selection.js";

/** `downloads` has a function under the name of each kind of file. */
export function createToolbar({ filters, toTable, downloads }) {
  let typed = null; // one search is one step of Back, however many keys it took
  const search = h("input", {
    type: "search",
    placeholder: t("toolbar.hint"),
    ariaLabel: t("toolbar.search"),
    spellcheck: false,
  });
  search.oninput = () => {
    const replace = typed !== null;
    typed = search.value;
    narrow({ q: typed, open: null }, { replace });
  };
  search.onblur = () => (typed = null);
  search.onkeydown = (event) => {
    if (event.key === "ArrowDown" || event.key === "Enter") toTable();
    else if (event.key !== "Escape") return;
    else if (current().has("open")) go(changed({ open: null }));
    else narrow({ q: null });
    event.preventDefault();
  };

  const unfold = h("button.unfold", { ariaExpanded: "false", "aria-controls": filters.id }, t("facets.title"));
  unfold.onclick = () => {
    const isOpen = filters.classList.toggle("unfolded");
    unfold.ariaExpanded = String(isOpen);
    if (isOpen) filters.querySelector("button").focus();
  };

  const saves = Object.entries(downloads).map(([kind, download]) =>
    busyButton(kind === "download" ? "button.primary" : "button", t(`toolbar.${kind}`), () =>
      download().catch((error) => toast(error.message)),
    ),
  );

  function show(address, selection) {
    const query = address.get("q") ?? "";
    if (search.value !== query) [search.value, typed] = [query, null];
    for (const save of saves) save.disabled = !selection.rows.length;
  }

  const element = h(
    "div.toolbar",
    { role: "search" },
    search,
    unfold,
    h("button", { onclick: copyLink }, t("toolbar.link")),
    saves,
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
