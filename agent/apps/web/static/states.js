// What stands in a view while it loads, when it is empty and when it fails.

import { fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { t } from "./language.js";

// Messages name commands between backticks.
export const withCode = (text) => text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? h("code", {}, part) : part));

export function empty(symbol, title, note, action) {
  return h("div.empty", {}, h("span.emblem", {}, icon(symbol)), h("h2", {}, title), h("p", {}, withCode(note)), action);
}

export function failure(error, retry, label = t.retry) {
  const again = retry && h("button.small", { type: "button", onclick: retry }, label);
  return h("div.notice.bad", { role: "alert" }, icon("warning"), h("p", {}, withCode(error.message)), again);
}

export const warning = (text) => h("div.notice", {}, icon("warning"), h("p", {}, withCode(text)));

const running = new WeakMap();

// Fills `place` with what `make` gives. A later call for the same place wins, whichever answer comes first.
export async function load(place, make) {
  running.get(place)?.abort();
  const control = new AbortController();
  running.set(place, control);
  place.setAttribute("aria-busy", "true");
  if (!place.firstChild) fill(place, h("p.loading", {}, t.loading));
  let made;
  try {
    made = await make(control.signal);
  } catch (error) {
    const away = h("a.button", { href: "#/browse" }, t.nav.browse);
    made = error.status === 404 ? empty("page", t.notFound, t.notFoundNote, away) : failure(error, () => load(place, make));
  }
  if (control.signal.aborted) return;
  fill(place, made).removeAttribute("aria-busy");
  place.dispatchEvent(new Event("loaded", { bubbles: true }));
}

export function dialog(title, ...content) {
  const shown = h("dialog", { "aria-label": title }, h("form", { method: "dialog" }, h("h2", {}, title), content));
  document.body.append(shown);
  shown.showModal();
  return new Promise((resolve) => {
    shown.addEventListener("close", () => {
      shown.remove();
      resolve(shown.returnValue);
    });
  });
}

export function setTitle(title) {
  document.title = `${title} · wikimem`;
}
