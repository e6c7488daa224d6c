// The page as a whole: signing in, and choosing the view from the address.

import { scopeName } from "./lib/format.js";
import { isOffline } from "./lib/http.js";
import { route as address } from "./lib/route.js";
import { reaches, session } from "./lib/session.js";
import { html, render, useEffect, useErrorBoundary, useLayoutEffect, useStore } from "./lib/view.js";
import { Asking, Button, Empty, Modal } from "./parts/controls.js";
import { Brand, Header } from "./parts/header.js";
import { AnnotationsView } from "./views/annotations.js";
import { AttentionView, useAttention } from "./views/attention.js";
import { LearningView } from "./views/learning.js";
import { LearningsView } from "./views/learnings.js";
import { ReviewView } from "./views/review.js";
import { SearchView } from "./views/search.js";
import { SignIn } from "./views/signin.js";
import { ThreadView } from "./views/thread.js";
import { ThreadsView } from "./views/threads.js";

/** For each: the view, and the one for an address that also has a name. */
const VIEWS = new Map([
  ["attention", [AttentionView]],
  ["threads", [ThreadsView, ThreadView]],
  ["learnings", [LearningsView, LearningView]],
  ["review", [ReviewView]],
  ["search", [SearchView]],
  ["annotations", [AnnotationsView]],
]);

const scrolled = new Map();
let shownHash = location.hash;
history.scrollRestoration = "manual";
address.listen(() => {
  scrolled.set(shownHash, scrollY);
  shownHash = location.hash;
});

/** It is made anew for each place, and starts where the person left that place. */
function Place(props) {
  const { scope, route } = props;
  const [failure, retry] = useErrorBoundary((error) => reportError(error));
  useLayoutEffect(() => scrollTo(0, scrolled.get(location.hash) ?? 0), []);
  const [all, one] = VIEWS.get(route.view) ?? VIEWS.get("attention");
  const foreign = [scope, route.of].find((each) => each && !reaches(each));
  if (!foreign && !failure) return html`<${(route.name && one) || all} ...${props} />`;
  return html`<main class="page"><${Empty}>
    ${
      foreign
        ? html`Your token doesn't reach ${scopeName(foreign)}. <a href="#/">Go to your own scope</a>`
        : html`This view can't be shown: ${failure.message} <${Button} onClick=${retry}>Try again<//>`
    }
  <//></main>`;
}

function SignedIn({ me, scope, route }) {
  const attention = useAttention({ me, scope, route });
  const count = attention.count ? `(${attention.count}) ` : "";
  useEffect(() => {
    document.title = `${count}${route.name && route.view === "threads" ? `${route.name} · ` : ""}Cuaderno`;
    return () => (document.title = "Cuaderno");
  }, [count, route.name]);
  return html`
    <${Header} me=${me} scope=${scope} route=${route} needs=${attention.count} />
    <${Place} key=${JSON.stringify([route.view, route.name, route.of])} me=${me} scope=${scope} route=${route}
      attention=${attention} />`;
}

function App() {
  const { token, me, starting, problem } = useStore(session);
  const [route, isDown] = [useStore(address), useStore(isOffline)];
  if (starting) return problem && html`<${Empty}>${problem}<//>`;
  if (!me) {
    return html`<main class="page sign-in">
      <div class="card stack"><h1><${Brand} /></h1><${SignIn} key=${problem} problem=${problem} /></div>
    </main>`;
  }
  const scope = route.scope ?? me.scope;
  return html`
    <${SignedIn} key=${JSON.stringify(scope)} me=${me} scope=${scope} route=${route} />
    <${Asking} />
    ${isDown && html`<p id="offline" role="status">The server can't be reached. Trying again…</p>`}
    ${
      !token &&
      html`<${Modal} title="Sign in again">
      <p>Your token has expired or was revoked. What you typed is kept, and the page goes on where it was.</p>
      <${SignIn} />
    <//>`
    }`;
}

render(html`<${App} />`, document.body);
