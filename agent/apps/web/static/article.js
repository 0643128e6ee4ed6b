// A page of the wiki, with the lines that were asked for highlighted.

import { address } from "./addresses.js";
import { get } from "./api.js";
import { h } from "./dom.js";
import { evidence } from "./evidence.js";
import { t } from "./language.js";
import { build } from "./markdown.js";

export const fetchPage = (path, personal, signal) => get("/ui/page", { path, personal }, signal);

export function article({ page, tree }, place) {
  const facts = new Map(page.facts.map((fact) => [fact.id, fact]));
  const fact = (id) => evidence(facts.get(id), page.facts, place.personal);
  const title = tree[0]?.tag !== "h1" && h("h1", {}, page.title);
  return highlighted(h("article.prose", {}, title, build(tree, { fact, personal: place.personal })), page, place);
}

export function sourceText({ page }, place) {
  const line = (text, at) => h("span", { "data-first": at + 1, "data-last": at + 1 }, `${text}\n`);
  const lines = page.text.replace(/[\r\n]+$/, "").split(/\r\n|\r|\n/);
  return highlighted(h("pre.source", { tabindex: 0 }, lines.map(line)), page, place);
}

export function trail(path, personal) {
  const [team, ...rest] = path.split("/");
  const own = personal && [h("a", { href: address("browse", "", { personal }) }, t.personal), " / "];
  const inTeam = rest.length > 0 && !personal;
  return h("p.trail", {}, own, inTeam ? [h("a", { href: address("browse", team) }, team), ` / ${rest.join(" / ")}`] : path);
}

// Call it once the page is in the document. Returns what it scrolled to.
export function reveal(within) {
  const target = within.querySelector(".cited, .anchored");
  target?.scrollIntoView({ block: target.matches(".cited") ? "center" : "start" });
  return target;
}

function highlighted(shown, page, { lines = "", fact, anchor }) {
  const [first, last = first] = Object.hasOwn(page.lines, fact) ? [page.lines[fact]] : lines.split("-").map(Number);
  const cited = [...shown.querySelectorAll("[data-first]")].filter(
    ({ dataset }) => dataset.first <= last && dataset.last >= first,
  );
  for (const block of cited) {
    block.classList.add("cited");
    block.tabIndex = -1;
    block.querySelector(".evidence")?.setAttribute("open", "");
  }
  const heading = [...shown.querySelectorAll("[data-anchor]")].find(({ dataset }) => dataset.anchor === anchor);
  heading?.classList.add("anchored");
  return shown;
}
