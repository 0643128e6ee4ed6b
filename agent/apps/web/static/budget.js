// The bar that shows how an answer's budget was spent, drawn from whatever parts the answer names.

import { h } from "./dom.js";
import { number, t } from "./language.js";

const KNOWN = ["instructions", "passages", "summary", "recent", "question", "profile", "cards"];
const COLOURS = 8;

const label = (part) => t.parts[part] ?? part.replaceAll("_", " ");

export function budgetBar({ tokens = {}, budget, left_out: leftOut = [] }) {
  const parts = Object.entries(tokens).filter(([, size]) => size > 0);
  if (!parts.length) return null;
  const used = parts.reduce((sum, [, size]) => sum + size, 0);
  const [bar, legend] = [h("div.bar", { "aria-hidden": "true" }), h("ul")];
  for (const [part, size] of parts) {
    const colour = `var(--part-${KNOWN.includes(part) ? KNOWN.indexOf(part) : COLOURS - 1})`;
    const segment = h("span", { title: `${label(part)}: ${number(size)}` });
    const entry = h("li", {}, `${label(part)} `, h("b", {}, number(size)));
    segment.style.width = `${(100 * size) / (budget || used)}%`;
    for (const element of [segment, entry]) element.style.setProperty("--colour", colour);
    bar.append(segment);
    legend.append(entry);
  }
  const note = leftOut.length > 0 && `${t.leftOut}: ${leftOut.join(" ")}`;
  const total = h("span.total", {}, t.budget(number(used), budget && number(budget)));
  return h("div.budget", { role: "group", "aria-label": t.budgetTitle }, bar, total, legend, note && h("p", {}, note));
}
