// Single keys, outside a text field. They go by the key's place too, so they work while the keyboard types Hangul.

import { h, isComposing } from "./dom.js";
import { t } from "./language.js";
import { prefer, preference } from "./preferences.js";
import { dialog } from "./states.js";

const go = (hash) => () => (location.hash = hash);

function focusOn(selector, hash, isThere) {
  const focus = () => document.querySelector(selector).focus();
  if (isThere) return focus();
  addEventListener("hashchange", focus, { once: true });
  location.hash = hash;
}

const SHORTCUTS = {
  "/": [t.search, () => focusOn(".search input", "#/browse", document.querySelector(".search"))],
  c: [t.message, () => focusOn("textarea", "#/ask", document.querySelector("textarea"))],
  n: [t.newThread, go("#/ask")],
  b: [t.nav.browse, go("#/browse")],
  a: [t.nav.add, go("#/add")],
  r: [t.nav.review, go("#/review")],
  "?": [t.shortcuts, showShortcuts],
};

export function showShortcuts() {
  const rows = [...Object.entries(SHORTCUTS), ["Esc", [t.closePanel]]];
  const list = h("dl.keys", {}, rows.map(([key, [label]]) => [h("dt", {}, h("kbd", {}, key)), h("dd", {}, label)]));
  const onchange = ({ target }) => prefer("shortcuts", target.checked ? null : "off");
  const enabled = h("input", { type: "checkbox", checked: !preference("shortcuts"), onchange });
  dialog(t.shortcuts, list, h("footer", {}, h("label", {}, enabled, t.shortcutsOn), h("button", { autofocus: true }, t.close)));
}

export function listenForShortcuts(onEscape) {
  addEventListener("keydown", (event) => {
    const isTyping = event.target.matches("textarea, select, input:not([type=radio], [type=checkbox])");
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog")) return;
    if (isTyping && isComposing(event)) return;
    if (event.key === "Escape") return onEscape() || (isTyping && event.target.blur());
    const key = /^([ㄱ-ㅣ]|Process)$/.test(event.key) ? event.code.replace("Key", "").toLowerCase() : event.key;
    if (isTyping || preference("shortcuts") || !Object.hasOwn(SHORTCUTS, key)) return;
    event.preventDefault();
    SHORTCUTS[key][1]();
  });
}
