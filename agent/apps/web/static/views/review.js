// The review queue: each change beside the words that it came from.

import { address } from "../addresses.js";
import { get, post } from "../api.js";
import { announce, fill, h } from "../dom.js";
import { diffLine, dotted, quotation } from "../evidence.js";
import { icon } from "../icons.js";
import { day, t } from "../language.js";
import { externalLink } from "../markdown.js";
import { empty, failure, load, setTitle, warning } from "../states.js";

// Marks outlive the view, so that a look at a page does not turn a rejection back into an approval.
const rejected = new Set();

export function reviewView({ rest: wanted }) {
  const list = h("div.proposals");
  const reload = () =>
    load(list, async (signal) => {
      const found = await get("/api/proposals", {}, signal);
      return found.length ? found.map((each) => card(each, reload)) : empty("review", t.noProposals, t.noProposalsNote);
    });
  reload().then(() => [...list.children].find(({ dataset }) => dataset.id === wanted)?.scrollIntoView());
  setTitle(t.nav.review);
  return { element: h("div.scroller", {}, h("div.column.widest", {}, h("h1", {}, t.nav.review), h("p.lead", {}, t.reviewNote), list)) };
}

// The marks are sent together: approving merges the proposal, and so has to settle all its facts.
function card(proposal, reload) {
  const title = proposal.facts.length ? `${proposal.team || t.noTeam} · ${t.facts(proposal.facts.length)}` : proposal.title;
  const key = (fact) => `${proposal.id} ${fact.id}`;
  const refused = () => proposal.facts.filter((fact) => rejected.has(key(fact))).map((fact) => fact.id);
  const rows = proposal.facts.map((fact) => row(fact, key(fact)));
  const [markAll, submit] = [h("button", { type: "button" }), h("button.primary", { type: "submit" })];
  const [override, trouble] = [h("input", { type: "checkbox" }), h("div")];
  // A repair may change no fact, and is then decided whole.
  const isRefusal = () => (proposal.facts.length ? refused().length === proposal.facts.length : rejected.has(proposal.id));

  function refresh() {
    const no = refused().length;
    const whole = isRefusal() ? t.reject : t.approve;
    fill(submit, rows.length ? t.decide(rows.length - no, no) : whole).classList.toggle("danger", isRefusal());
    fill(markAll, isRefusal() ? t.approveAll : t.rejectAll);
  }

  markAll.addEventListener("click", () => {
    const verdict = isRefusal() ? "approve" : "reject";
    rejected[verdict === "reject" ? "add" : "delete"](proposal.id);
    for (const choice of form.querySelectorAll(`input[value=${verdict}]`)) choice.click();
    refresh();
  });

  async function onsubmit(event) {
    event.preventDefault();
    const seen = proposal.facts.map((fact) => fact.id);
    const [verb, choice] = isRefusal() ? ["reject", {}] : ["approve", { refuse: refused(), override: override.checked }];
    submit.disabled = true;
    try {
      settle(await post(`/api/proposals/${proposal.id}/${verb}`, { seen, ...choice }));
    } catch (error) {
      fill(trouble, failure(error, reload, t.reload));
      submit.disabled = false;
      submit.focus();
    }
  }

  function settle({ outcome, approved, refused: declined }) {
    const told = t.decided(approved.length, declined.length);
    const changed = new Set(proposal.facts.filter(({ id }) => approved.includes(id)).map(({ path }) => path));
    const pages = [...changed].map((path) => h("a.chip", { href: address("page", path) }, icon("page"), path));
    const summary = [h("span.tag", {}, t.outcomes[outcome]), h("h2", {}, title), h("span.quiet", {}, told)];
    const settled = h("section.proposal.settled", { tabindex: -1 }, h("header", {}, summary), h("div.chips", {}, pages));
    form.replaceWith(settled);
    settled.focus();
    announce(told);
    dispatchEvent(new Event("changed"));
  }

  const id = h("a", { href: address("review", proposal.id) }, proposal.id);
  const about = dotted(day(proposal.created), id, proposal.url && externalLink(proposal.url, t.pullRequest), proposal.queued && t.queued);
  const unplaced = proposal.clashes.filter((text) => !proposal.facts.some(({ clash }) => clash && text.includes(clash)));
  const form = h(
    "form.proposal",
    { onsubmit, onchange: refresh, "data-id": proposal.id, "aria-label": title },
    h("header", {}, h("h2", {}, title), h("span.quiet", {}, about)),
    h("div.row.label", { "aria-hidden": "true" }, h("span", {}, t.change), h("span", {}, t.quotation)),
    rows,
    unplaced.map(warning),
    trouble,
    h("footer", {}, proposal.clashes.length > 0 && h("label", {}, override, t.override), markAll, submit),
  );
  refresh();
  return form;
}

function row(fact, key) {
  const sign = { retire: "-", remove: "-", confirm: "=" }[fact.action] ?? "+";
  const lines = [fact.old.map((old) => diffLine("-", fact.action === "move" ? old.path : old.text)), diffLine(sign, fact.text)];
  const choice = (value, symbol) => {
    const isRejection = value === "reject";
    const onchange = () => rejected[isRejection ? "add" : "delete"](key);
    const input = h("input.unseen", { type: "radio", name: fact.id, value, checked: rejected.has(key) === isRejection, onchange });
    return h(`label.${value}`, {}, input, icon(symbol), t[value]);
  };
  const what = h("p.quiet", {}, h("span.tag", {}, t.actions[fact.action]), " ", fact.path);
  return h(
    "div.row",
    {},
    h("div.proposed", {}, what, h("div.diff", {}, lines), fact.clash && warning(fact.clash)),
    h("div.said-by", {}, fact.sources.map(quotation)),
    h("div.segments", { role: "radiogroup", "aria-label": t.decisionOn(fact.text) }, choice("approve", "check"), choice("reject", "close")),
  );
}
