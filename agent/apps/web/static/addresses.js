// Where the page is, which is all in the address after "#", so that links and the back button work.

export function query(values = {}) {
  const text = new URLSearchParams(Object.entries(values).filter(([, value]) => value)).toString();
  return text && `?${text}`;
}

export function address(view, rest = "", values = {}) {
  return `#/${view}${rest && "/"}${rest.split("/").map(encodeURIComponent).join("/")}${query(values)}`;
}

export function current() {
  const [, view, rest, values] = location.hash.match(/^#?\/?([^/?]*)\/?([^?]*)(.*)$/s);
  const params = Object.fromEntries(new URLSearchParams(values));
  try {
    return { view: view || "ask", rest: decodeURIComponent(rest), params };
  } catch {
    return { view, rest, params };
  }
}

// A fact is looked for by its id first, since its lines move as the page grows.
export const placeOf = (hit) => ({
  lines: `${hit.first_line}-${hit.last_line}`,
  fact: hit.fact,
  personal: hit.personal && 1,
});

export const isWebAddress = (text) => /^(https?:\/\/|mailto:)/i.test(text ?? "");
