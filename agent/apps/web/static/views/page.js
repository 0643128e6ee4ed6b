// One page: as it reads, as markdown with its line numbers, or its history.

import { address } from "../addresses.js";
import { article, fetchPage, reveal, sourceText, trail } from "../article.js";
import { h } from "../dom.js";
import { changes } from "../evidence.js";
import { t } from "../language.js";
import { load, setTitle } from "../states.js";

export function pageView({ rest: path, params }) {
  const { show = "page", ...place } = params;
  const content = h("div");
  const tab = ([name, label]) => {
    const href = address("page", path, { ...place, show: name !== "page" && name });
    return h("a", { href, "aria-current": name === show && "page" }, label);
  };
  load(content, async (signal) => {
    const found = await fetchPage(path, place.personal, signal);
    if (content.isConnected) setTitle(found.page.title);
    const title = h("h1", {}, found.page.title);
    if (show === "history") return [title, await changes(found.page.path, place.personal, signal)];
    return show === "source" ? [title, sourceText(found, place)] : article(found, place);
  }).then(() => reveal(content)?.focus({ preventScroll: true }));
  const tabs = h("nav.segments", { "aria-label": t.view }, Object.entries(t.views).map(tab));
  return { element: h("div.scroller", {}, h("div.column", {}, h("header.above", {}, trail(path, place.personal), tabs), content)) };
}
