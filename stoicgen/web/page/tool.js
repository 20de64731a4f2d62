// A tab that sends a text and shows the answer: Score, Inspect or Translate.

import { ask } from "./api.js";
import { $, onSubmit, say } from "./dom.js";
import { remember, valuesOf } from "./fields.js";

/** Gives a function that asks the server. Each call cancels the one before, so only the newest answer is shown. */
export function asker(view, output) {
  let latest;
  return async (body, render) => {
    latest?.abort();
    const { signal } = (latest = new AbortController());
    output.ariaBusy = "true";
    say(view, body.guide ? "Working. The guide's first use downloads a model…" : "Working…");
    const answer = await ask(view, body, signal).catch((error) => error);
    if (signal.aborted) return;
    const hasFailed = answer instanceof Error;
    output.replaceChildren(...(hasFailed ? [] : render(answer)));
    output.ariaBusy = "false";
    say(view, hasFailed ? answer : "");
  };
}

export function startTool(view, render, more = () => {}) {
  const form = $(`#${view} form`);
  const send = asker(view, $(`#${view} .answer`));
  remember(form);
  onSubmit(form, () => {
    const values = valuesOf(form);
    send({ ...values, ...more(values) }, render);
  });
  form.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
    if (key === "Enter" && (ctrlKey || metaKey)) form.requestSubmit();
  });
}
