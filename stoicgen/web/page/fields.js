// The values in a form, which last through a reload.

import { models } from "./api.js";
import { keep, kept } from "./storage.js";

const named = (form) => [...form.elements].filter((field) => field.name);
const property = (field) => (field.type === "checkbox" ? "checked" : "value");

export const valuesOf = (form) => Object.fromEntries(named(form).map((field) => [field.name, field[property(field)]]));

export function fill(form, values) {
  for (const field of named(form).filter(({ name }) => name in values)) {
    field[property(field)] = values[field.name];
    if (field.selectedIndex < 0) field.selectedIndex = 0; // a voice that these models lack
  }
  form.dispatchEvent(new Event("input"));
}

export function remember(form) {
  const key = `${models.name} ${form.id}`;
  const save = () => keep(key, valuesOf(form));
  for (const source of [form, ...named(form).filter((field) => !form.contains(field))]) {
    source.addEventListener("input", save);
  }
  fill(form, kept(key) ?? {});
}
