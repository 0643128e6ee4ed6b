// Drop in an export, say whose it is, and watch it become facts.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { t } from "../language.js";
import { prefer, preference } from "../preferences.js";
import { setTitle } from "../states.js";
import { ready, sendAll, stage, uploadList } from "../uploads.js";

export function addView(route, session) {
  const picker = h("input", { type: "file", multiple: true, hidden: true });
  const teams = h("datalist", { id: "teams" });
  const team = h("input", { type: "text", list: "teams", placeholder: t.teamHint, value: preference("team"), autocomplete: "off" });
  const [dryRun, withPrivate] = [h("input", { type: "checkbox" }), h("input", { type: "checkbox" })];
  const start = h("button.primary", { type: "button" });

  function refresh() {
    fill(start, (dryRun.checked ? t.preview : t.start)(ready.size)).hidden = !ready.size;
  }

  picker.addEventListener("change", () => {
    stage([...picker.files], session.most_upload);
    picker.value = "";
  });
  dryRun.addEventListener("change", refresh);
  start.addEventListener("click", () => {
    prefer("team", team.value.trim());
    sendAll({ team: team.value.trim(), dry_run: dryRun.checked, private: withPrivate.checked });
    choose.focus();
  });
  get("/api/teams").then(
    (found) => fill(teams, found.map(({ name }) => h("option", { value: name }))),
    () => {}, // a team can still be typed
  );
  refresh();
  setTitle(t.addTitle);

  const choose = h("button", { type: "button", onclick: () => picker.click() }, t.choose);
  const kinds = h("p.quiet", {}, t.kinds(session.most_upload / 1e6));
  const zone = h("div.drop", {}, h("span.emblem", {}, icon("add")), h("h2", {}, t.drop), kinds, choose, picker);
  const options = h(
    "div.options",
    {},
    h("label", {}, t.team, team, teams),
    h("label", {}, dryRun, t.dryRun),
    h("label", {}, withPrivate, t.withPrivate),
    start,
  );
  const heading = [h("h1", {}, t.addTitle), h("p.lead", {}, t.addNote)];
  return { element: h("div.scroller", { onstaged: refresh }, h("div.column.wide", {}, heading, zone, options, uploadList)) };
}

// Anywhere on the page, since a browser would otherwise leave it to show the file.
export function acceptDrops(session) {
  const over = (isOver) => (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", isOver);
    if (event.type !== "drop") return;
    stage([...event.dataTransfer.files], session.most_upload);
    location.hash = "#/add";
  };
  addEventListener("dragover", over(true));
  addEventListener("dragleave", over(false));
  addEventListener("drop", over(false));
}
