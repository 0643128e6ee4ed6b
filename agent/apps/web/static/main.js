// Signs the reader in, and shows the view that the address names.
//
// A view is made from the route and the session, and has an `element`. With `keeps(route)` it stays for another
// address of its own, and `update(route)` tells it each one. `focus()` and `escape()` are optional too.

import { current } from "./addresses.js";
import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { language, t } from "./language.js";
import { applyTheme } from "./preferences.js";
import { listenForShortcuts } from "./shortcuts.js";
import { sidebar } from "./sidebar.js";
import { empty, failure } from "./states.js";
import { acceptDrops, addView } from "./views/add.js";
import { askView } from "./views/ask.js";
import { browseView } from "./views/browse.js";
import { pageView } from "./views/page.js";
import { referenceView } from "./views/reference.js";
import { reviewView } from "./views/review.js";
import { signInView } from "./views/signin.js";

const VIEWS = { ask: askView, browse: browseView, page: pageView, add: addView, review: reviewView, api: referenceView };

const missingView = () => ({ element: empty("page", t.notFound, t.notFoundNote) });

// The browser does this for the window alone, and here it is the view that scrolls.
function keepScroll(element) {
  const top = history.state?.top;
  if (top) element.addEventListener("loaded", () => element.scrollTo({ top }), { once: true });
  element.addEventListener("scrollend", () => history.replaceState({ top: element.scrollTop }, ""));
}

function start(session) {
  const main = h("main", { tabindex: -1 });
  let shown = {};

  function show() {
    const route = current();
    if (shown.name !== route.view || !shown.keeps?.(route)) {
      const view = Object.hasOwn(VIEWS, route.view) ? VIEWS[route.view] : missingView;
      shown = { name: route.view, ...view(route, session) };
      fill(main, shown.element);
      // On what scrolls, so that the arrow keys scroll it.
      shown.element.tabIndex = -1;
      shown.element.focus();
      shown.focus?.();
      keepScroll(shown.element);
    }
    shown.update?.(route);
  }

  fill(document.body, h("button.skip", { onclick: () => shown.element.focus() }, t.skip), sidebar(session), main);
  addEventListener("hashchange", show);
  addEventListener("signed-out", () => location.reload(), { once: true });
  listenForShortcuts(() => shown.escape?.());
  acceptDrops(session);
  show();
}

document.documentElement.lang = language;
applyTheme();
get("/ui/session").then(start, (error) => {
  fill(document.body, error.status === 401 ? signInView() : h("main.signin", {}, failure(error, () => location.reload())));
});
