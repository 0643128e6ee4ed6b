// Why a fact is believed: who said it, what it replaced, and the commits that changed it.

import { isWebAddress } from "./addresses.js";
import { get } from "./api.js";
import { h } from "./dom.js";
import { day, t } from "./language.js";
import { externalLink } from "./markdown.js";
import { load } from "./states.js";

export function dotted(...parts) {
  return parts.filter(Boolean).flatMap((part, at) => (at ? [" · ", part] : [part]));
}

export function quotation(source) {
  const origin = isWebAddress(source.message) ? externalLink(source.message, source.origin || t.original) : source.origin;
  const said = dotted(source.speaker && h("b", {}, source.speaker), source.time && day(source.time), origin);
  return h("figure.quotation", {}, h("blockquote", {}, source.quote), h("figcaption", {}, said));
}

export function diffLine(sign, text) {
  const tag = { "+": "ins", "-": "del" }[sign] ?? "div";
  const spoken = { "+": t.added, "-": t.removed }[sign];
  return h(`${tag}.line`, {}, spoken && h("span.unseen", {}, spoken), text);
}

export async function changes(target, personal, signal) {
  const found = await get("/api/history", { target, personal }, signal).catch((error) => {
    if (error.status === 404) return [];
    throw error;
  });
  return found.length ? h("ol.changes", {}, found.map(change)) : h("p.quiet", {}, t.noHistory);
}

// A source's footnote is shown as a quotation elsewhere, and a topic's front matter says nothing to a reader.
const isBookkeeping = (line) => /^(\[\^[a-z0-9]{6}(-\d+)?\]: |---$|type: Topic$|title: )/.test(line);

// A changed line of a page's markdown. A fact's is shown without its marks.
export function pageLine(sign, line) {
  if (isBookkeeping(line)) return null;
  if (!/^- .* \[\^[a-z0-9]{6}\]/.test(line)) return diffLine(sign, line);
  const text = line.slice(2).replace(/(?<! by| with|,) \[\^[\w-]+\]/g, "").replace(/\[\^(\w+)\]/g, "$1");
  const parts = text.split(/^~~(.*)~~/).map((part) => part.replace(/\\([!-/:-@[-`{-~])/g, "$1"));
  return diffLine(sign, parts.map((part, at) => (at % 2 ? h("s", {}, part) : part)));
}

function change({ subject, author, time, commit, removed, added }) {
  const lines = [...removed.map((line) => pageLine("-", line)), ...added.map((line) => pageLine("+", line))];
  const about = dotted(author, day(time), h("code", {}, commit.slice(0, 7)));
  return h("li", {}, h("p", {}, subject), h("p.quiet", {}, about), lines.some(Boolean) && h("div.diff", {}, lines));
}

export function evidence(fact, facts, personal) {
  const [first, ...others] = fact.sources;
  const said = first ? dotted(first.speaker, first.time && day(first.time), first.origin) : t.unknownSource;
  const replaced = facts.filter((old) => old.replaced_by === fact.id);
  const log = h("div");
  const history = h("details", { ontoggle: () => history.open && load(log, () => changes(fact.id, personal)) });
  history.append(h("summary", {}, t.history), log);
  const body = [
    fact.sources.map(quotation),
    replaced.map((old) => h("p.replaced", {}, h("span", {}, t.replaces), " ", h("s", {}, old.text))),
    history,
  ];
  const summary = h("summary", {}, h("span", {}, said, others.length > 0 && ` ${t.moreSources(others.length)}`));
  return h("details.evidence", {}, summary, h("div", {}, body));
}
