// Talks to the app's server. Every request carries the key from the page's own address.

import { embedded, h, redraw, saveFile } from "shared/dom.js";
import { problem } from "shared/notices.js";
import { t, worded } from "shared/words.js";

const key = new URLSearchParams(location.search).get("key");

async function request(path, query, options) {
  const response = await fetch(`api/${path}?${new URLSearchParams({ ...query, key })}`, options).catch(() => {
    throw new Error(t("app.gone"));
  });
  if (response.status === 403) throw new Error(t("app.gone")); // another start of the app has taken the port
  if (response.ok) return response;
  // The server words its refusals, and gives their `code` and `values`. Waitress's own answers are not JSON.
  const refusal = await response.json().catch(() => t("app.failed"));
  throw Object.assign(new Error(worded(refusal)), { status: response.status, values: refusal.values });
}

const asJson = (body) => ({
  method: "POST",
  headers: { "Content-Type": "application/json" },
  body: JSON.stringify(body),
});

export const get = async (path, query) => (await request(path, query)).json();
export const post = async (path, body = {}) => (await request(path, {}, asJson(body))).json();
export const download = async (path, body, name) =>
  saveFile(await (await request(path, {}, asJson(body))).blob(), name);

export async function upload(path, file) {
  const { megabytes } = embedded("settings");
  if (file.size >= megabytes * 1e6) throw new Error(t("list.too_large", { name: file.name, megabytes }));
  return (await request(path, { name: file.name }, { method: "POST", body: file })).json();
}

/** Runs `work`, and shows in `place` what went wrong with it, if anything. */
export async function reporting(place, work) {
  try {
    const result = await work();
    redraw(place);
    return result;
  } catch (error) {
    if (place.textContent !== error.message) redraw(place, problem(error.message));
  }
}

/** Repeats `work` until `signal` ends. Slow work is repeated less often, so that it leaves the crawl its processor. */
export async function poll(work, signal, milliseconds = 700) {
  while (!signal.aborted) {
    const started = performance.now();
    await work();
    await new Promise((resolve) => setTimeout(resolve, Math.max(milliseconds, 3 * (performance.now() - started))));
  }
}

/** Wraps `ask` so that an answer or an error is dropped, never settling, once a later question has been asked. */
export function latestOnly(ask) {
  let latest;
  return async (...question) => {
    const mine = (latest = ask(...question));
    await mine.catch(() => {});
    return mine === latest ? mine : new Promise(() => {});
  };
}

export const loading = () => h("p.empty", t("app.loading"));
