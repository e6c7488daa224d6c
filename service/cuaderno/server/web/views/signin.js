// The form that takes a token.

import { signIn } from "../lib/session.js";
import { html, useLayoutEffect, useRef, useState } from "../lib/view.js";
import { Command, Problem } from "../parts/controls.js";

export function SignIn({ problem: first }) {
  const [problem, setProblem] = useState(first);
  const input = useRef();
  useLayoutEffect(() => input.current.focus(), []);
  async function submit(event) {
    event.preventDefault();
    setProblem(
      await signIn(input.current.value.trim()).catch(() => "The server can't be reached. Try again."),
    );
    input.current?.select();
  }
  return html`<form class="stack" onSubmit=${submit}>
    <p class="muted">
      Paste a person's token. To make one, with <code>--descendants</code> for a whole team:
    </p>
    <${Command} text="cuaderno token create --role person --scope SCOPE" />
    <input type="password" ref=${input} aria-label="Token" placeholder="cua_…"
      autocomplete="off" required autofocus
      onInput=${() => setProblem(null)} />
    <${Problem} error=${problem && { message: problem }} />
    <button class="primary">Sign in</button>
  </form>`;
}
