// What each control of the Write tab does.

import { models } from "./api.js";
import { showRound, showStandings } from "./board.js";
import { $, copyText, counted, onSubmit, say } from "./dom.js";
import { begin, canRedo, canUndo, discard, draft, newDraft, open, redo, replace, startDrafts, textOf, undo } from "./draft.js";
import { closeEditor, editedStep, hasEdited, isEditing, openEditor } from "./editor.js";
import { fill, valuesOf } from "./fields.js";
import { fromLink, linkTo } from "./link.js";
import { run } from "./run.js";
import { form, settings, startSettings } from "./settings.js";
import { indexOf, showDrafts, showText, spanAt } from "./sheet.js";

const LAST = Infinity;
const ARROWS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };
let chosen = LAST; // until the user selects a step, the selection follows the newest
let running = null; // aborts the run

const selected = () => Math.min(chosen, draft.steps.length - 1);
const rest = () => draft.steps.length - selected() - 1;
const tell = (message) => say("write", message);

/** Each is done once any run has stopped, and the editor has closed. */
const ACTIONS = {
  stop() {},
  undo: async () => canUndo() && reveal(await undo()),
  redo: async () => canRedo() && reveal(await redo()),
  done: () => spanAt(selected())?.focus(),
  edit: () => openEditor(selected(), 1, draft.steps[selected()]),
  add: () => openEditor(selected() + 1, 0, { separator: usualSeparator(), text: "" }),
  again: () => rewrite({ at: selected(), count: 1 }),
  rewrite: () => rewrite({ at: selected() + 1, count: rest(), spares: (step) => step.isOwn }),
  remove: () => cut(selected(), 1),
  cut: () => cut(selected() + 1, rest()),
  delete: () => confirm("Delete this draft and its history for good?") && discard(),
};

export async function startWriting() {
  startSettings();
  await startDrafts({ show, showDrafts, warn: (message) => tell(new Error(message)), isBusy: () => running || isEditing() });
  for (const [id, action] of Object.entries(ACTIONS)) $(`#${id}`).onclick = () => act(action);
  onSubmit($("#start"), () => form.reportValidity() && act(() => goOn(true)));
  onSubmit(form, () => act(() => goOn(!draft.steps.length)));
  $("#cancel").onclick = () => act(hasEdited() ? undo : ACTIONS.done);
  $("#drafts").onchange = ({ target: { value } }) => act(() => open(value).then(() => (chosen = LAST)));
  $("#copy-text").onclick = () => copy("The text", () => textOf(draft.steps));
  $("#copy-link").onclick = () => copy("A link to this text", () => linkTo(draft, valuesOf(form)));
  $("#text").onclick = ({ target }) => select(indexOf(target));
  $("#text").ondblclick = ({ target }) => indexOf(target) >= 0 && act(ACTIONS.edit);
  $("#board").open = matchMedia("(min-width: 52rem)").matches;
  document.onkeydown = onKey;
  window.onhashchange = () => location.hash && act(openLink);
  if (location.hash) act(openLink);
}

async function act(action) {
  running?.abort();
  running = null;
  closeEditor();
  tell();
  try {
    const done = action();
    show();
    await done;
  } catch (error) {
    tell(error);
  }
  show();
}

function onKey(event) {
  const { key, target, shiftKey } = event;
  const letter = (event.ctrlKey || event.metaKey) && !target.matches("input, textarea") && key.toLowerCase();
  const index = indexOf(target);
  if ($("#write").hidden || event.isComposing) return;
  if (letter === "z" || letter === "y") act(letter === "y" || shiftKey ? ACTIONS.redo : ACTIONS.undo);
  else if (target.matches("#editor *") && key === "Escape") $("#cancel").click();
  else if (target.matches("#editor textarea") && key === "Enter" && !shiftKey) act(ACTIONS.done);
  else if (index >= 0 && key in ARROWS) select(index + ARROWS[key]);
  else if (index >= 0 && (key === "Enter" || key === " ")) select(index);
  else return;
  event.preventDefault();
}

function select(index) {
  if (!draft.steps[index]) return;
  chosen = index;
  closeEditor();
  $("#board").open = true;
  show();
  spanAt(index).focus({ preventScroll: true });
  reveal(index);
}

function reveal(index = LAST) {
  chosen = index;
  spanAt(selected())?.scrollIntoView({ block: "nearest" });
}

function goOn(isNew) {
  chosen = LAST;
  const place = isNew ? { at: 0, seed: $("#start").elements.seed.value } : { at: draft.steps.length };
  return write({ ...place, count: Number(form.elements.sentences.value) });
}

function rewrite(order) {
  chosen = selected();
  draft.randomSeed = null; // or the same rounds would come again
  return form.reportValidity() && write(order);
}

function cut(at, count) {
  draft.randomSeed = null;
  replace(at, count, []);
}

async function write(order) {
  const { signal } = (running = new AbortController());
  const asked = settings();
  tell(asked.guide ? "Waiting for the guide. Its first use downloads a model…" : "Writing…");
  let scrolled = scrollY;
  try {
    for await (const { count, warning } of run({ ...order, settings: asked }, signal)) {
      $("#progress").textContent = `${count} of ${counted(order.count, "round")}`;
      if (count === 1) tell(warning ?? "");
      if (chosen !== LAST || (count > 1 && scrollY < scrolled)) continue; // the user is reading elsewhere
      reveal();
      scrolled = scrollY;
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    if (!signal.aborted) running = null;
  }
}

function usualSeparator() {
  const within = draft.steps.slice(1).findLast(({ separator }) => separator !== "\n\n");
  return within?.separator ?? (models.kind === "prose" ? " " : "\n");
}

function openLink() {
  const found = fromLink();
  chosen = LAST;
  begin(newDraft(found.origin));
  replace(0, 0, found.steps);
  fill(form, found.settings);
  fill($("#start"), found.origin);
  history.replaceState(null, "", location.pathname); // or a reload would open it again, over later work
}

async function copy(what, made) {
  try {
    await copyText(made());
    const message = `${what} is copied.`;
    tell(message);
    setTimeout(() => $("#write .status").textContent === message && tell(), 4000);
  } catch (error) {
    tell(error);
  }
}

function useRival(text) {
  replace(selected(), 1, [{ ...draft.steps[selected()], text, isOwn: false }]);
  select(selected());
}

function show() {
  const { steps } = draft;
  if (isEditing()) chosen = editedStep();
  showText(steps, selected());
  showRound(steps, selected(), (text) => act(() => useRival(text)));
  showStandings(steps);
  $("#text").ariaBusy = String(Boolean(running));
  $("#invitation").hidden = Boolean(steps.length || running);
  $("#board").hidden = !steps.length && !isEditing();
  if (!running) $("#progress").textContent = "";
  const isOn = { stop: running, undo: canUndo(), redo: canRedo(), rewrite: rest(), cut: rest() };
  for (const [id, value] of Object.entries(isOn)) $(`#${id}`).disabled = !value;
  $("#copy-text").disabled = $("#copy-link").disabled = !steps.length;
}
