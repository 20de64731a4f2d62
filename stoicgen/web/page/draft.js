// The text in the making, as plain data. Every change to it is saved at once, and can be undone.
//
// draft:  { id, seed, randomSeed, voice, steps, done, undone, previous }
//         `voice` is the one that was drawn for "any". `previous` is the id of the draft that this one took over from.
// step:   { separator, text, round, guide, isOwn, isShared }, which is never altered, only replaced.
//         `round` is what the server sent, with the settings of the time.
//         A step from a link (isShared) has none, nor has one that the user added.
// change: { id, at, removed, added }, in `done` or `undone`.

import { models } from "./api.js";
import { deleteDraft, draftTitles, keep, kept, loadDraft, openStorage, saveDraft } from "./storage.js";

export const newId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");
export const textOf = (steps) => steps.map((step, index) => (index ? step.separator : "") + step.text).join("");
export const isBlank = (text) => !/[^\s\p{Cf}]/u.test(text);
export const newDraft = (more) => ({ id: newId(), seed: "", steps: [], done: [], undone: [], ...more });

export let draft = newDraft();
const otherTabs = new BroadcastChannel("drafts");
let page;
let left = []; // the drafts that Undo has left, for Redo

/** `listener` has show(), showDrafts(), warn(message) and isBusy(). */
export async function startDrafts(listener) {
  page = listener;
  otherTabs.onmessage = ({ data: id }) => {
    if (id !== draft.id) return page.showDrafts();
    if (!page.isBusy()) return open(id);
    use({ ...draft, id: newId() });
    save();
    page.warn("Another tab changed this draft, so this one goes on as a copy. Both are under Drafts.");
  };
  await openStorage();
  const place = kept(`${models.name} place`);
  await open(place?.id ?? draft.id, place?.left);
}

const keepPlace = () => keep(`${models.name} place`, { id: draft.id, left });

function use(other) {
  draft = other;
  keepPlace();
  page.show();
  page.showDrafts();
}

export async function open(id, toRedo = []) {
  left = toRedo;
  use((await loadDraft(id)) ?? newDraft({ id }));
}

/** Turn to a new draft. The present one is kept, and to undo the new one's first change is to return to it. */
export const begin = (other) => use({ ...other, previous: draft.id });

export async function discard() {
  await deleteDraft(draft.id);
  await open((await draftTitles())[0]?.id ?? newId());
}

async function save() {
  const { id, steps } = draft;
  page.show();
  try {
    await saveDraft(draft, { id, models: models.name, words: textOf(steps.slice(0, 9)).slice(0, 60), saved: Date.now() });
    otherTabs.postMessage(id);
    page.showDrafts();
  } catch {
    page.warn("This browser can't save the draft. Copy the text before you leave the page.");
  }
}

function splice(at, removed, added) {
  draft.steps = [...draft.steps.slice(0, at), ...added, ...draft.steps.slice(at + removed.length)];
}

/** Put steps in place of `count` others. With the id of the last change, this takes that one's place. */
export function replace(at, count, added, id = newId()) {
  if (draft.done.at(-1)?.id === id) {
    const last = draft.done.pop();
    splice(last.at, last.added, last.removed);
  }
  const [first, following] = [draft.steps[at], draft.steps[at + count]];
  if (!added.length && following && first.separator.length > following.separator.length) {
    [count, added] = [count + 1, [{ ...following, separator: first.separator }]]; // the paragraph's break stays
  }
  const removed = draft.steps.slice(at, at + count);
  splice(at, removed, added);
  draft.done.push({ id, at, removed, added });
  [draft.undone, left] = [[], []];
  keepPlace();
  save();
}

export const canUndo = () => draft.done.length > 0;
export const canRedo = () => draft.undone.length + left.length > 0;

/** Each gives the place of the change, if it was within one draft. */
export async function undo() {
  if (draft.done.length === 1 && draft.previous) return open(draft.previous, [...left, draft.id]);
  const change = draft.done.pop();
  splice(change.at, change.added, change.removed);
  draft.undone.push(change);
  save();
  return change.at;
}

export async function redo() {
  const change = draft.undone.pop();
  if (!change) return open(left.at(-1), left.slice(0, -1));
  splice(change.at, change.removed, change.added);
  draft.done.push(change);
  save();
  return change.at;
}

/** A checksum, to tell later whether a round's text before it is still the same. */
export function checksum(steps) {
  let sum = 0;
  for (const { text } of steps) for (const character of text) sum = (Math.imul(sum, 31) + character.codePointAt(0)) | 0;
  return sum;
}
