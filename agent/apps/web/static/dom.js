// Elements are only ever built here, from names and text. Nothing is parsed as HTML.

export function h(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, ...children);
}

// Takes nested lists, and leaves out what `condition && child` gives when the condition fails.
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(keyOf(item))) groups.set(keyOf(item), []);
    groups.get(keyOf(item)).push(item);
  }
  return groups;
}

const speaker = h("div.unseen", { role: "status" });

// For a screen reader, which would otherwise hear nothing, or every piece of a streamed answer.
export function announce(text) {
  if (!speaker.isConnected) document.body.append(speaker);
  setTimeout(() => fill(speaker, text), 50);
}

// While Hangul is being composed, Enter ends the syllable. Safari says so only through the key code.
export const isComposing = (event) => event.isComposing || event.keyCode === 229;
