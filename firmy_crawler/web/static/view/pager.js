// Splits a long list into pages.

import { changed, go } from "shared/address.js";
import { h } from "shared/dom.js";
import { t } from "shared/words.js";

export const PAGE_SIZE = 50;

/** The address's page of `items`. `pager(onTurn)` makes the controls for it. */
export function pageOf(items, address) {
  const pages = Math.max(1, Math.ceil(items.length / PAGE_SIZE));
  const page = Math.min(pages, Math.max(1, parseInt(address.get("page")) || 1));
  const start = (page - 1) * PAGE_SIZE;
  const shown = items.slice(start, start + PAGE_SIZE);

  function pager(onTurn) {
    const button = (name, symbol, target) => {
      const possible = target >= 1 && target <= pages;
      const onclick = () => {
        if (!possible) return;
        go(changed({ page: target > 1 && target }));
        onTurn?.();
      };
      // Not `disabled`, which would drop the focus on the last page.
      return h(
        "button.icon",
        { onclick, ariaDisabled: String(!possible), ariaLabel: t(`table.${name}`), "data-key": name },
        symbol,
      );
    };
    const range = t("table.range", { first: start + 1, last: start + shown.length, total: items.length });
    return pages > 1 && [h("span.quiet", range), button("previous", "‹", page - 1), button("next", "›", page + 1)];
  }

  return { shown, pager };
}
