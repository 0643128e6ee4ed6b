// Topics by team, and search.

import { address, current, placeOf } from "../addresses.js";
import { get } from "../api.js";
import { announce, fill, groupBy, h } from "../dom.js";
import { dotted } from "../evidence.js";
import { icon } from "../icons.js";
import { day, t } from "../language.js";
import { empty, load, setTitle, warning } from "../states.js";

const TYPING_MILLISECONDS = 200;
const MOST_HITS = 20;
const MOST_CARDS = 60; // of a team, until the reader asks for all

export function browseView() {
  let typing;
  let searched = null;
  const field = h("input", { type: "search", placeholder: t.search, "aria-label": t.search, enterkeyhint: "search" });
  const [filters, results] = [h("nav.chips", { "aria-label": t.team }), h("div.results")];
  const teams = get("/api/teams").catch(() => []); // the list below says what is wrong

  // Typing replaces the address, so that going back does not undo it letter by letter.
  function search() {
    clearTimeout(typing);
    if (!field.isConnected) return;
    const { rest, params } = current();
    if (field.value.trim() === (params.q ?? "")) return;
    searched = field.value.trim();
    location.replace(address("browse", rest, { q: searched }));
  }

  async function update({ rest: team, params: { q = "", personal } }) {
    // Writing to the field would break off a Hangul syllable, so what was typed is left as it is.
    if (q !== searched) field.value = q;
    searched = null;
    setTitle(q || team || t.nav.browse);
    load(results, (signal) => (q ? hits(q, team, signal) : topics(team, personal, signal)));
    const chip = (isCurrent, href, ...content) => h("a.chip", { href, "aria-current": isCurrent && "true" }, content);
    const teamChip = ({ name, restricted }) =>
      chip(name === team, address("browse", name, { q }), name, restricted && [icon("lock"), h("span.unseen", {}, t.restricted)]);
    const all = chip(!team && !personal, address("browse", "", { q }), t.allTeams);
    const own = chip(Boolean(personal), address("browse", "", { personal: 1 }), t.personal);
    const hadFocus = filters.contains(document.activeElement);
    fill(filters, all, (await teams).map(teamChip), own);
    if (hadFocus) filters.querySelector("[aria-current]")?.focus();
  }

  field.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(search, TYPING_MILLISECONDS);
  });
  const onsubmit = (event) => {
    event.preventDefault();
    search();
  };
  const form = h("form.search", { role: "search", onsubmit }, icon("search"), field, h("kbd", { "aria-hidden": "true" }, "/"));
  const element = h("div.scroller", {}, h("div.column.wide", {}, h("h1", {}, t.nav.browse), form, filters, results));
  return { element, keeps: () => true, update };
}

async function topics(team, personal, signal) {
  const pages = await get("/api/pages", { team, personal }, signal);
  if (!pages.length && personal) return empty("lock", t.noPages, t.noPersonalNote);
  if (!pages.length) return empty("browse", t.noPages, t.noPagesNote, h("a.button.primary", { href: "#/add" }, t.addFirst));
  const card = ({ path, title, facts }) => {
    const about = facts ? t.facts(facts) : path.split("/").at(-1);
    return h("li", {}, h("a.card", { href: address("page", path, { personal }) }, h("b", {}, title), h("span.quiet", {}, about)));
  };
  return [...groupBy(pages, (page) => page.team)].map(([name, own]) => {
    const list = h("ul.cards", {}, own.slice(0, MOST_CARDS).map(card));
    const onclick = ({ target }) => {
      fill(list, own.map(card)).children[MOST_CARDS].firstChild.focus();
      target.remove();
    };
    const heading = h("h2", {}, name ?? (personal ? t.personal : t.noTeam), h("span.quiet", {}, t.pages(own.length)));
    return h("section", {}, heading, list, own.length > MOST_CARDS && h("button", { onclick }, t.showAll(own.length)));
  });
}

async function hits(q, team, signal) {
  const found = await get("/api/search", { q, team, limit: MOST_HITS }, signal);
  announce(t.results(found.length));
  if (!found.length) return empty("search", t.noResults, t.noResultsNote);
  const result = (hit) => {
    const about = dotted(hit.personal && t.personal, hit.path, t.lines(hit.first_line, hit.last_line), hit.speaker, hit.time && day(hit.time));
    const parts = [h("b", {}, hit.headings.join(" › ")), h("p", {}, marked(hit.text.replace(/^- /, ""), q)), h("span.quiet", {}, about)];
    return h("li", {}, h("a.card", { href: address("page", hit.path, placeOf(hit)) }, parts));
  };
  return [found[0].provisional && warning(t.provisional), h("ol.hits", {}, found.map(result))];
}

// A Korean word is also marked without its last syllable or two, which are often a particle or an ending.
function marked(text, question) {
  const words = question.normalize("NFC").match(/[가-힣]{2,}|[\p{Script=Latin}\d]{3,}/gu) ?? [];
  const stems = words.flatMap((word) => (/[가-힣]/.test(word) ? [word, word.slice(0, -1), word.slice(0, -2)] : [`\\b${word}`]));
  const pattern = stems.filter((stem) => stem.length > 1).sort((one, other) => other.length - one.length).join("|");
  return pattern ? text.split(new RegExp(`(${pattern})`, "iu")).map((part, at) => (at % 2 ? h("mark", {}, part) : part)) : text;
}
