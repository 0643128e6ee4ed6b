// Signing in with a token. The address stays as it is, so a link that was followed opens afterwards.

import { call } from "../api.js";
import { fill, h } from "../dom.js";
import { language, switchLanguage, t } from "../language.js";
import { failure, setTitle, withCode } from "../states.js";

export function signInView() {
  const field = h("input", { type: "password", required: true, autocomplete: "current-password", placeholder: "wikimem_…" });
  const trouble = h("div");

  async function onsubmit(event) {
    event.preventDefault();
    let refusal = t.badToken;
    try {
      // Escaped, since a header cannot hold what an input method may have typed.
      await call("/ui/session", { method: "POST", headers: { Authorization: `Bearer ${encodeURIComponent(field.value.trim())}` } });
      refusal = t.noCookie;
      await call("/ui/session");
      location.reload();
    } catch (error) {
      fill(trouble, failure(error.status === 401 ? new Error(refusal) : error));
      field.select();
    }
  }

  setTitle(t.signIn);
  requestAnimationFrame(() => field.focus());
  const form = h(
    "form.card",
    { onsubmit },
    h("img", { src: "/static/icon.svg", alt: "", width: 40, height: 40 }),
    h("h1", {}, "wikimem"),
    h("p.quiet", {}, withCode(t.signInNote)),
    h("label", {}, t.token, field),
    trouble,
    h("button.primary", {}, t.signIn),
  );
  return h("main.signin", {}, form, h("button.bare", { onclick: switchLanguage, lang: language === "ko" ? "en" : "ko" }, t.otherLanguage));
}
