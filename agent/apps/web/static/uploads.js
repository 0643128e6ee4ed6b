// Files on their way into the wiki, one at a time. They go on while the reader looks elsewhere.

import { address, query } from "./addresses.js";
import { stream } from "./api.js";
import { announce, fill, h } from "./dom.js";
import { pageLine } from "./evidence.js";
import { icon } from "./icons.js";
import { number, t } from "./language.js";
import { failure, warning } from "./states.js";

const MEGABYTE = 1e6;

export const uploadList = h("ol.uploads");
export const ready = new Set();

let queue = Promise.resolve();
let unfinished = 0;

addEventListener("beforeunload", (event) => unfinished && event.preventDefault());

export function stage(files, mostBytes) {
  for (const file of files) new Upload(file).stage(mostBytes);
}

export function sendAll(options) {
  for (const upload of [...ready]) upload.enqueue(options);
}

function changed() {
  uploadList.dispatchEvent(new Event("staged", { bubbles: true }));
}

class Upload {
  state = h("span.quiet");
  tools = h("span");
  body = h("div.outcome");

  constructor(file) {
    this.file = file;
    this.element = h("li.card", {}, h("header", {}, icon("page"), h("b", {}, file.name), this.state, this.tools), this.body);
    uploadList.prepend(this.element);
  }

  async stage(mostBytes) {
    const onclick = () => {
      ready.delete(this);
      this.element.remove();
      changed();
    };
    fill(this.tools, h("button.bare", { type: "button", onclick, "aria-label": t.remove(this.file.name) }, icon("close")));
    if (this.file.size > mostBytes) return this.#fail(new Error(t.tooLarge(mostBytes / MEGABYTE)));
    // A dropped folder looks like a file until it is read.
    if (!(await this.file.slice(0, 1).arrayBuffer().catch(() => null))) return this.#fail(new Error(t.unreadable));
    fill(this.state, t.states.ready);
    ready.add(this);
    changed();
  }

  enqueue(options) {
    ready.delete(this);
    changed();
    fill(this.state, t.states.waiting);
    fill(this.body);
    this.tools.hidden = true;
    unfinished += 1;
    queue = queue.then(() => this.#send(options));
  }

  async #send(options) {
    const [bar, notes] = [h("progress", { "aria-label": this.file.name }), []];
    fill(this.state, t.states.sending);
    fill(this.body, bar);
    const progress = ({ doing, done, total }) => {
      if (done) Object.assign(bar, { max: total, value: done });
      else bar.removeAttribute("value"); // an empty bar would look stuck
      fill(this.state, `${t.doing[doing.split(" ")[0]] ?? doing} ${number(done)} / ${number(total)}`);
    };
    try {
      const path = `/api/ingest${query({ name: this.file.name, ...options })}`;
      const report = await stream(path, { body: this.file }, { progress, note: ({ text }) => notes.push(text) });
      fill(this.state, options.dry_run ? t.states.rehearsed : t.states.done);
      fill(this.body, outcome(report, options.dry_run), [...notes, ...report.refused].map(warning));
      announce(`${this.file.name}: ${this.state.textContent}`);
      if (options.dry_run) ready.add(this); // the next step is to add it
    } catch (error) {
      this.#fail(error, () => this.enqueue(options));
    }
    unfinished -= 1;
    this.tools.hidden = false;
    changed();
    dispatchEvent(new Event("changed"));
  }

  #fail(error, retry) {
    fill(this.state, t.states.failed);
    fill(this.body, failure(error, retry));
  }
}

function outcome(report, isRehearsal) {
  const counted = Object.entries(t.counts).filter(([key]) => report[key] || key === "messages");
  const counts = counted.map(([key, label]) => h("div", {}, h("dt", {}, label), h("dd", {}, number(report[key]))));
  const pages = report.pages.map((path) => h("a.chip", { href: address("page", path) }, icon("page"), path));
  const review = report.proposed > 0 && h("a.button", { href: "#/review" }, icon("review"), t.goReview);
  const isUnchanged = !(report.pages.length || report.proposed || report.diff);
  const changes = isRehearsal ? diff(report.diff) : h("div.chips", {}, pages, review);
  return [h("dl.counts", {}, counts), isUnchanged ? h("p.quiet", {}, t.nothingNew) : changes];
}

function diff(text) {
  const line = (row) =>
    row.startsWith("+++ ") ? h("b.line", {}, row.replace(/^\+\+\+ (b\/)?/, "")) : pageLine(row[0], row.slice(1));
  const rows = text.split("\n").filter((row) => /^[+-]./.test(row) && !row.startsWith("--- "));
  return h("div.diff", { tabindex: 0 }, rows.map(line));
}
