// The chat, and beside it the page that a citation leads to.

import { address } from "../addresses.js";
import { get } from "../api.js";
import { article, fetchPage, reveal, trail } from "../article.js";
import { composer } from "../composer.js";
import { conversationNamed, newName } from "../conversation.js";
import { fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { t } from "../language.js";
import { load, setTitle } from "../states.js";

const MOST_TOPICS = 6;
const NEAR_THE_END = 120; // pixels

export function askView({ rest }, session) {
  let name = rest;
  let follows = true;
  let opener = null;
  const conversation = conversationNamed(name || newName(), Boolean(session.model));
  const content = h("div.column");
  const scroller = h("div.scroller", {}, content);
  const panel = h("aside.panel", { "aria-label": t.citedPage, hidden: true, tabindex: -1 });
  const input = composer(name, { onSend, onStop: () => conversation.answering.abort() });
  const turns = () => [h("h1.unseen", {}, t.nav.ask), conversation.element];

  function onSend(text, place) {
    if (!name) {
      name = conversation.name;
      location.hash = address("ask", name);
    }
    follows = true;
    conversation.say(text, place);
    if (!conversation.element.isConnected) load(content, turns);
  }

  function follow() {
    input.setAnswering(Boolean(conversation.answering));
    if (follows) scroller.scrollTop = scroller.scrollHeight;
  }

  async function showPanel({ page: path, ...place }) {
    const wasOpen = !panel.hidden;
    panel.hidden = !path;
    for (const link of content.querySelectorAll(".sources a")) link.classList.toggle("open", link.hash === location.hash);
    if (!path) return wasOpen && (opener?.isConnected ? opener : input.field).focus();
    opener = content.contains(document.activeElement) ? document.activeElement : opener;
    const tool = (href, label, symbol) => h("a.button.bare", { href, "aria-label": label, title: label }, icon(symbol));
    const body = h("div.scroller");
    const tools = [tool(address("page", path, place), t.openPage, "open"), tool(address("ask", name), t.close, "close")];
    fill(panel, h("header", {}, trail(path, place.personal), tools), body);
    await load(body, async () => article(await fetchPage(path, place.personal), place));
    if (body.isConnected) (reveal(body) ?? panel).focus({ preventScroll: true });
  }

  conversation.onChange = follow;
  scroller.addEventListener("scroll", () => {
    follows = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_THE_END;
  });
  setTitle(t.nav.ask);
  const stored = async (signal) => {
    await conversation.catchUp(signal);
    return conversation.element.firstChild ? turns() : welcome();
  };
  load(content, name ? stored : welcome).then(follow);

  return {
    element: h("div.ask", {}, h("section.chat", {}, scroller, input.element), panel),
    // A focused field would bring up a phone's keyboard over what the reader came for.
    focus: () => matchMedia("(pointer: fine)").matches && input.field.focus(),
    keeps: (route) => route.rest === name,
    update: (route) => showPanel(route.params),
    escape: () => !panel.hidden && (location.hash = address("ask", name)),
  };
}

async function welcome() {
  const pages = await get("/api/pages");
  const mark = h("img", { src: "/static/icon.svg", alt: "", width: 44, height: 44 });
  if (!pages.length) {
    const add = h("a.button.primary", { href: "#/add" }, icon("add"), t.addFirst);
    return h("div.welcome", {}, mark, h("h1", {}, t.askEmptyTitle), h("p", {}, t.askEmptyNote), add);
  }
  const topics = pages.sort((one, other) => other.facts - one.facts).slice(0, MOST_TOPICS);
  const topic = ({ path, title, team }) => h("a.chip", { href: address("page", path) }, title, team && h("span.quiet", {}, team));
  const more = [h("h2.label", {}, t.askAbout), h("div.chips", {}, topics.map(topic))];
  return h("div.welcome", {}, mark, h("h1", {}, t.askTitle), h("p", {}, t.askNote), more);
}
