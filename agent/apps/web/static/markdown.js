// Elements from the tree that the server makes of markdown. A tag that is not listed here gives only its text.

import { address, isWebAddress } from "./addresses.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { t } from "./language.js";

const TAGS = new Set(
  "p h1 h2 h3 h4 h5 h6 ul ol li blockquote pre code span em strong s sup br hr aside table thead tbody tr th td".split(" "),
);

export function externalLink(url, ...children) {
  return h("a", { href: isWebAddress(url) && url, target: "_blank", rel: "noopener noreferrer" }, children);
}

// `text` may turn a string into elements, and `fact` gives what follows a fact's paragraph.
export function build(nodes, options = {}) {
  return nodes.map((node) => (typeof node === "string" ? (options.text?.(node) ?? node) : element(node, options)));
}

function element(node, options) {
  const isLiteral = ["a", "code", "pre"].includes(node.tag);
  const children = build(node.children, isLiteral ? { ...options, text: null } : options);
  if (node.tag === "a" && node.url) return externalLink(node.url, children);
  if (node.tag === "a") {
    const place = { fact: node.fact, anchor: node.anchor, personal: options.personal };
    return h("a", { href: address("page", node.page, place) }, children);
  }
  if (node.tag === "nowhere") return h("span.nowhere", { title: t.nowhere }, children);
  if (node.tag === "image") return h("span.image", { title: t.imageNotLoaded }, icon("image"), children);
  if (!TAGS.has(node.tag)) return children;
  const about = { "data-first": node.lines?.[0], "data-last": node.lines?.[1], "data-anchor": node.anchor };
  if (node.fact) return h("div.fact", about, h("p", {}, children), options.fact(node.fact));
  const made = h(node.tag, { ...about, start: node.start, tabindex: node.tag === "pre" && 0 }, children);
  return node.tag === "table" ? h("div.scrolls", { tabindex: 0 }, made) : made;
}
