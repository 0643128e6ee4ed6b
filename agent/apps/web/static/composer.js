// Where a message is typed.

import { get } from "./api.js";
import { fill, h, isComposing } from "./dom.js";
import { icon } from "./icons.js";
import { t } from "./language.js";
import { prefer, preference } from "./preferences.js";

const drafts = new Map();
const ONLY_ME = "/"; // no team has this name

export function composer(thread, { onSend, onStop }) {
  let isAnswering = false;
  const field = h("textarea", { rows: 1, placeholder: t.placeholder, "aria-label": t.message, enterkeyhint: "send" });
  const button = h("button.primary.round", { type: "submit" });
  const team = h("select", { onchange: () => prefer("team", team.value) });
  const choice = h("label", {}, t.saveTo, team);

  function fit() {
    drafts.set(thread, field.value);
    field.style.height = "auto";
    field.style.height = `${field.scrollHeight}px`;
  }

  function send() {
    const text = field.value.trim();
    if (!text || isAnswering) return;
    field.value = "";
    fit();
    onSend(text, team.value === ONLY_ME ? { personal: true } : { team: team.value || null });
  }

  function setAnswering(value) {
    if (value === isAnswering && button.firstChild) return;
    isAnswering = value;
    fill(button, icon(value ? "stop" : "send")).setAttribute("aria-label", value ? t.stop : t.send);
  }

  field.value = drafts.get(thread) ?? "";
  field.addEventListener("input", fit);
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || isComposing(event)) return;
    event.preventDefault();
    send();
  });
  const onsubmit = (event) => {
    event.preventDefault();
    (isAnswering ? onStop : send)();
  };
  const option = (value, text) => h("option", { value, selected: value === preference("team") }, text);
  const offer = (teams) =>
    fill(team, option("", t.everyone), option(ONLY_ME, t.onlyMe), teams.map(({ name }) => option(name, name)));
  offer([preference("team")].filter((name) => name && name !== ONLY_ME).map((name) => ({ name })));
  get("/api/teams").then(
    offer,
    () => {}, // sending will say what is wrong
  );
  setAnswering(false);
  requestAnimationFrame(fit);
  const foot = h("div", {}, choice, h("span.hint", {}, t.sendHint), button);
  return { element: h("form.composer", { onsubmit }, field, foot), field, setAnswering };
}
