// The sections, the reader's threads and the settings. On a narrow screen, a bar above and one below.

import { address, current } from "./addresses.js";
import { call, get, threadPath } from "./api.js";
import { forgetConversation } from "./conversation.js";
import { fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { language, switchLanguage, t } from "./language.js";
import { toggleTheme } from "./preferences.js";
import { showShortcuts } from "./shortcuts.js";
import { dialog, failure } from "./states.js";

const tool = (label, symbol, onclick) => h("button.bare", { onclick, "aria-label": label, title: label }, icon(symbol));

export function sidebar(session) {
  const waiting = h("span.badge");
  const threads = h("ul");
  const section = ([view, label]) => h("a", { href: `#/${view}`, "data-view": view }, icon(view), label, view === "review" && waiting);
  const sections = h("nav.sections", { "aria-label": t.sections }, Object.entries(t.nav).map(section));
  const menu = tool(t.menu, "menu", () => menu.setAttribute("aria-expanded", String(menu.ariaExpanded !== "true")));

  function mark() {
    const { view, rest } = current();
    const show = (link, isCurrent) => (isCurrent ? link.setAttribute("aria-current", "page") : link.removeAttribute("aria-current"));
    for (const link of sections.children) show(link, link.dataset.view === (view === "page" ? "browse" : view));
    for (const link of threads.querySelectorAll("a")) show(link, view === "ask" && link.dataset.name === rest);
  }

  async function remove({ name, title }) {
    const buttons = h("footer", {}, h("button", {}, t.cancel), h("button.primary.danger", { value: "yes" }, t.delete));
    if (!(await dialog(t.deleteThread(title), h("p.quiet", {}, t.deleteThreadNote), buttons))) return;
    try {
      await call(threadPath(name), { method: "DELETE" });
    } catch (error) {
      return dialog(t.failed, failure(error), h("footer", {}, h("button", {}, t.close)));
    }
    forgetConversation(name);
    if (current().rest === name) location.replace("#/ask");
    await refresh();
    sections.firstChild.focus();
  }

  function entry(thread) {
    const link = h("a", { href: address("ask", thread.name), "data-name": thread.name, title: thread.title }, thread.title);
    return h("li", {}, link, tool(t.deleteThread(thread.title), "bin", () => remove(thread)));
  }

  // A failure leaves the lists as they were. The view says what is wrong.
  let listed;
  function refresh() {
    const showThreads = (found) => {
      if (listed === (listed = JSON.stringify(found))) return; // or the focus would be lost
      fill(threads, found.length ? found.map(entry) : h("li.quiet", {}, t.noThreads));
      mark();
    };
    const showWaiting = (found) => fill(waiting, `${found.reduce((sum, { facts }) => sum + (facts.length || 1), 0) || ""}`);
    return Promise.allSettled([get("/api/threads").then(showThreads), get("/api/proposals").then(showWaiting)]);
  }

  function onNavigate() {
    menu.setAttribute("aria-expanded", "false");
    mark();
  }

  addEventListener("changed", refresh);
  addEventListener("focus", refresh);
  addEventListener("hashchange", onNavigate);
  onNavigate();
  refresh();

  const brand = h("a.brand", { href: "#/ask" }, h("img", { src: "/static/icon.svg", alt: "" }), h("b", {}, session.wiki));
  const fresh = h("a.button.bare", { href: "#/ask", "aria-label": t.newThread, title: t.newThread }, icon("plus"));
  const list = h("nav.threads", { "aria-label": t.threads }, h("div", {}, h("span.label", {}, t.threads), fresh), threads);
  return h("header.sidebar", {}, h("div.top", {}, brand, menu), sections, h("div.drawer", {}, list, settings(session)));
}

function settings(session) {
  const signOut = () => call("/ui/session", { method: "DELETE" }).finally(() => location.reload());
  const tools = [
    tool(t.theme, "theme", toggleTheme),
    tool(t.shortcuts, "keys", showShortcuts),
    h("button.bare", { onclick: switchLanguage, lang: language === "ko" ? "en" : "ko" }, t.otherLanguage),
    h("a.button.bare", { href: "#/api" }, "API"),
    session.needs_tokens && tool(t.signOut, "leave", signOut),
  ];
  const who = h("p", {}, h("b", {}, session.user ?? t.owner), h("span.quiet", {}, session.model ?? t.noModel));
  return h("div.settings", {}, who, h("div", {}, tools));
}
