// The text on the page, and the list of drafts.

import { models } from "./api.js";
import { $, element } from "./dom.js";
import { draft } from "./draft.js";
import { draftTitles } from "./storage.js";

const text = $("#text");
let shown = [];

export const spanAt = (index) => text.childNodes[2 * index + 1]; // each follows its separator
export const indexOf = (span) => [...text.children].indexOf(span);

/** Only what has changed is drawn, so that focus and a click in progress survive a run. */
export function showText(steps, selected) {
  for (const node of [...text.childNodes].slice(2 * steps.length)) node.remove();
  steps.forEach((step, index) => {
    if (step === shown[index]) return;
    if (!shown[index]) text.append("", element("span", { role: "button", tabIndex: -1, ariaPressed: "false" }));
    const span = Object.assign(spanAt(index), { textContent: step.text, className: step.isOwn ? "own" : "" });
    span.previousSibling.data = index ? step.separator : "";
  });
  shown = steps;
  // One stop for the Tab key, however long the text. The arrow keys move within it.
  Object.assign(text.querySelector("[aria-pressed=true]") ?? {}, { tabIndex: -1, ariaPressed: "false" });
  Object.assign(spanAt(selected) ?? {}, { tabIndex: 0, ariaPressed: "true" });
  const guides = [...new Set(steps.map((step) => step.guide).filter(Boolean))];
  $("#credit").textContent = guides.length ? `A guide had a part in this text: ${guides.join(", ")}.` : "";
}

export async function showDrafts() {
  const titles = await draftTitles();
  const options = titles.map(({ id, words, saved, models: name }) => {
    const when = new Date(saved).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    return element("option", { value: id }, `${words || "(empty)"} · ${when}${name === models.name ? "" : ` · ${name}`}`);
  });
  const isSaved = titles.some(({ id }) => id === draft.id);
  if (!isSaved) options.unshift(element("option", { value: draft.id }, "A new text"));
  $("#drafts").replaceChildren(...options);
  $("#drafts").value = draft.id;
  $("#delete").disabled = !isSaved;
}
