// A thread's turns. It outlives its view, so an answer goes on while the reader looks elsewhere.

import { address, placeOf } from "./addresses.js";
import { get, post, stream, threadPath } from "./api.js";
import { budgetBar } from "./budget.js";
import { announce, fill, h } from "./dom.js";
import { dotted } from "./evidence.js";
import { t } from "./language.js";
import { build } from "./markdown.js";
import { failure } from "./states.js";

const REDRAW_MILLISECONDS = 100;
const conversations = new Map();

export function conversationNamed(name, hasModel) {
  if (!conversations.has(name)) conversations.set(name, new Conversation(name, hasModel));
  return conversations.get(name);
}

export const forgetConversation = (name) => conversations.delete(name);

export function newName() {
  return `web-${[...crypto.getRandomValues(new Uint8Array(5))].map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}

class Conversation {
  element = h("ol.turns");
  answering = null; // what stops the answer that is under way
  onChange = () => {};

  constructor(name, hasModel) {
    this.name = name;
    this.hasModel = hasModel;
  }

  // What is shown already stays, since only that has its budget.
  async catchUp(signal) {
    if (this.answering) return;
    const stored = await get(threadPath(this.name), {}, signal);
    const shown = this.element.childElementCount;
    const turns = stored.slice(shown);
    const trees = this.hasModel ? await rendered(turns.map((turn) => turn.reply)) : [];
    if (this.element.childElementCount !== shown) return;
    for (const [at, { said, reply, citations }] of turns.entries()) {
      fill(this.#turn(said), reply ? this.#answer({ text: reply, citations }, trees[at]) : h("p.quiet", {}, t.unanswered));
    }
  }

  async say(text, place) {
    const words = h(`div.words.streaming.${this.hasModel ? "prose" : "plain"}`, { "data-waiting": t.thinking });
    const reply = fill(this.#turn(text), words);
    this.answering = new AbortController();
    this.onChange();
    const onText = this.#typingInto(words);
    try {
      const options = { json: { text, ...place }, signal: this.answering.signal };
      const answer = await stream(threadPath(this.name), options, { text: onText });
      fill(reply, this.#answer(answer, answer.model && (await rendered([answer.text]))[0]));
      announce(answer.text);
    } catch (error) {
      const again = ({ target }) => {
        if (this.answering) return;
        target.remove();
        this.say(text, place);
      };
      words.classList.remove("streaming");
      reply.append(error.name === "AbortError" ? h("p.quiet", {}, t.stopped) : failure(error, again));
    }
    this.answering = null;
    this.onChange();
    dispatchEvent(new Event("changed"));
  }

  // A model writes markdown, which is rendered again as it grows, one request at a time.
  #typingInto(words) {
    let [text, shown, isRendering] = ["", "", false];
    return async ({ text: piece }) => {
      text += piece;
      if (isRendering) return;
      isRendering = true;
      while (shown !== text) {
        shown = text;
        const [tree] = this.hasModel ? await rendered([shown]) : [];
        fill(words, tree ? build(tree) : shown);
        this.onChange();
        await new Promise((resolve) => setTimeout(resolve, REDRAW_MILLISECONDS));
      }
      isRendering = false;
    };
  }

  #turn(said) {
    const reply = h("div.reply");
    this.element.append(h("li", {}, h("p.said", {}, said), reply));
    return reply;
  }

  // Without a tree the text is shown as it is: quotations are not markdown.
  #answer(answer, tree) {
    const { citations } = answer;
    const href = (hit) => address("ask", this.name, { page: hit.path, ...placeOf(hit) });
    const mark = (n) => h("a.mark", { href: href(citations[n - 1]), "aria-label": t.source(n) }, n);
    const text = (words) =>
      words.split(/(\[\d{1,2}\])/).map((part, at) => (at % 2 && citations[part.slice(1, -1) - 1] ? mark(part.slice(1, -1)) : part));
    const source = (hit, at) => {
      const place = dotted(hit.personal && t.personal, hit.path, t.lines(hit.first_line, hit.last_line));
      const title = hit.headings.at(-1) ?? hit.path.split("/").at(-1);
      const link = h("a", { href: href(hit) }, h("span.mark", {}, `${at + 1}`), h("b", {}, title), h("span.quiet", {}, place));
      return h("li", {}, link);
    };
    return [
      tree ? h("div.words.prose", {}, build(tree, { text })) : h("div.words.plain", {}, quoted(answer.text, text)),
      citations.length > 0 && h("ol.sources", { "aria-label": t.sources }, citations.map(source)),
      budgetBar(answer),
    ];
  }
}

// Who said a quotation, and when, is set apart and kept in one piece.
function quoted(answer, text) {
  const parts = answer.split(/(?<=” )(— [^\n”]{1,80} \[\d+\])$/m);
  return parts.map((part, at) => (at % 2 ? h("span.attribution", {}, text(part)) : text(part)));
}

// An answer is still worth showing if this fails.
const rendered = (texts) => (texts.length ? post("/ui/replies", texts).catch(() => []) : []);
