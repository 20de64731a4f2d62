// How the next rounds are to be written.

import { models } from "./api.js";
import { $, element } from "./dom.js";
import { remember, valuesOf } from "./fields.js";

export const form = $("#settings");
const fields = form.elements;

export function startSettings() {
  fields.ends_with.parentElement.hidden = models.kind === "prose";
  fields.separate.parentElement.hidden = models.kind === "items";
  fields.topic.oninput = () => (fields.guide.checked ||= Boolean(fields.topic.value.trim()));
  form.addEventListener("invalid", () => ($("#constraints").open = true), true);
  form.addEventListener("input", show);
  remember(form);
  remember($("#start"));
}

function show() {
  $("#warmth").textContent = fields.temperature.value;
  fields.topic.classList.toggle("unused", !fields.guide.checked);
  const values = valuesOf(form);
  const given = [...$("#constraints").querySelectorAll("input")].filter(({ name }) => values[name]);
  const names = given.map((field) => element("span", { className: "chip" }, field.labels[0].textContent.trim()));
  $("#given").replaceChildren(...names);
}

/** As the API takes them, without those that are blank. */
export function settings() {
  const { sentences, topic, ...values } = valuesOf(form);
  const given = Object.entries({ ...values, topic: values.guide && topic.trim() }).filter(([, value]) => value);
  return Object.fromEntries(given.map(([name, value]) => [name, parsed(fields[name], value)]));
}

function parsed({ type, name }, value) {
  if (name === "include" || name === "exclude") return value.split(/[,，、]/).map((word) => word.trim()).filter(Boolean);
  return type === "number" || type === "range" ? Number(value) : value;
}
