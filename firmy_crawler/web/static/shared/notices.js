// Short messages, which screen readers also announce.

import { h, redraw } from "shared/dom.js";

const SECONDS = 6;
const toasts = document.body.appendChild(h("div.toasts", { role: "status" }));

export function toast(text) {
  const message = h("p", text);
  redraw(toasts, message);
  setTimeout(() => message.remove(), SECONDS * 1000);
}

export const notice = (...content) => h("div.notice", content);
export const problem = (text) => h("div.notice.problem", { role: "alert" }, text);
