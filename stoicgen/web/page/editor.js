// The user's own words. They enter the draft as they are typed, so there is nothing to lose by leaving the editor.

import { $ } from "./dom.js";
import { draft, isBlank, newId, replace } from "./draft.js";

const field = $("#editor textarea");
let change, place;

export const isEditing = () => !$("#editor").hidden;
export const hasEdited = () => isEditing() && draft.done.at(-1)?.id === change;
export const editedStep = () => (isBlank(field.value) ? Math.max(0, place - 1) : place);

/** Edit a step that is to stand at `at`, in place of `count` steps: itself, or none. */
export function openEditor(at, count, step) {
  [change, place] = [newId(), at];
  field.value = step.text;
  field.oninput = () => {
    const text = field.value.trim();
    const edited = text === step.text ? step : { ...step, text, isOwn: true };
    replace(at, count, isBlank(text) ? [] : [edited], change);
  };
  $("#editor").hidden = false;
  $("#board").open = true;
  field.focus();
}

export function closeEditor() {
  $("#editor").hidden = true;
}
