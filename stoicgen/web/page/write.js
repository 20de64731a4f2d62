// The text in the making. A step is one round: its separator, the text chosen, and its candidates once they are known.

import { rounds } from "./api.js";
import { showRound, showStandings } from "./board.js";
import { $, element, onSubmit, say } from "./dom.js";
import { fromLink, linkTo } from "./link.js";

const SETTINGS = ["voice", "effort", "temperature"];
const fields = $("#controls").elements;
let draft = { seed: "", randomSeed: null, voice: null, steps: [] };
let selected = -1;
let writing = null; // aborts the request that is adding steps
let meanings;

export function startWriting(models) {
  meanings = models.scorers;
  fields.voice.append(...models.voices.map((voice) => element("option", {}, voice)));
  fields.voice.parentElement.hidden = !models.voices.length;
  fields.temperature.oninput = () => ($("#warmth").value = fields.temperature.value);
  onSubmit($("#controls"), () => {
    draft = { seed: fields.seed.value, randomSeed: null, voice: null, steps: [] };
    return goOn(Number(fields.sentences.value));
  });
  onSubmit($("#editor"), ({ text }) => replaceSelected(text.value.trim()));
  $("#more").onclick = () => $("#controls").reportValidity() && goOn(Number(fields.sentences.value));
  $("#stop").onclick = () => writing?.abort();
  $("#back").onclick = stepBack;
  $("#edit").onclick = () => edit(true);
  $("#cancel").onclick = () => edit(false);
  $("#editor").addEventListener("keydown", ({ key }) => key === "Escape" && edit(false));
  $("#copy-text").onclick = () => copy(draft.steps.map((step) => step.separator + step.text).join(""), "The text");
  $("#copy-link").onclick = () => copy(link(), "A link to this text");
  window.onhashchange = openLink;
  if (location.hash) openLink();
}

const link = () => linkTo(draft, Object.fromEntries(SETTINGS.map((name) => [name, fields[name].value])));

function openLink() {
  try {
    const found = fromLink();
    writing?.abort();
    draft = found.draft;
    fields.seed.value = draft.seed;
    for (const name of SETTINGS) fields[name].value = found.settings[name];
    fields.temperature.oninput();
    select(draft.steps.length - 1);
  } catch (error) {
    say(error.message, true);
  }
}

function request(after, sentences) {
  return {
    seed: draft.seed,
    sentences,
    written: draft.steps.slice(0, after).map((step) => step.text),
    random_seed: draft.randomSeed,
    voice: fields.voice.value || draft.voice,
    effort: fields.effort.value,
    temperature: Number(fields.temperature.value),
  };
}

async function goOn(sentences, follow = true) {
  writing?.abort();
  const own = (writing = new AbortController());
  $("#editor").hidden = true;
  show();
  try {
    for await (const round of rounds(request(draft.steps.length, sentences), own.signal)) {
      Object.assign(draft, { randomSeed: round.random_seed, voice: round.voice });
      if (follow && $("#editor").hidden) selected = draft.steps.length;
      draft.steps.push({ separator: round.separator, text: round.winner.text, candidates: round.candidates });
      show();
    }
  } catch (error) {
    if (!own.signal.aborted) say(error.message, true);
  }
  if (writing === own) writing = null;
  show();
}

/** What came after it no longer follows, so it is written anew. */
function replaceSelected(text) {
  const dropped = draft.steps.splice(selected + 1).length;
  draft.steps[selected].text = text;
  const done = goOn(Math.min(50, Math.max(1, dropped)), false);
  $("#text [aria-pressed=true]").focus();
  return done;
}

function stepBack() {
  writing?.abort();
  draft.steps.pop();
  select(draft.steps.length - 1);
}

async function select(index) {
  selected = index;
  $("#editor").hidden = true;
  show();
  const step = draft.steps[index];
  if (!step || step.candidates) return;
  try {
    // A link carries no candidates, but the same round gives the same ones.
    for await (const round of rounds(request(index, 1), new AbortController().signal)) step.candidates = round.candidates;
    show();
  } catch (error) {
    say(error.message, true);
  }
}

function edit(isOpen) {
  $("#editor").hidden = !isOpen;
  $("#editor textarea").value = draft.steps[selected].text;
  (isOpen ? $("#editor textarea") : $("#edit")).focus();
}

async function copy(text, what) {
  try {
    await navigator.clipboard.writeText(text);
    say(`${what} is copied.`);
  } catch {
    prompt("Copy this:", text); // over plain HTTP, a page on another machine has no clipboard
  }
}

function sentence(step, index) {
  const node = element("span", { role: "button", tabIndex: 0, ariaPressed: String(index === selected) }, step.text);
  node.onclick = () => select(index);
  node.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    select(index);
  };
  return node;
}

function show() {
  const { steps } = draft;
  const focused = [...$("#text").children].indexOf(document.activeElement);
  $("#text").replaceChildren(...steps.flatMap((step, index) => [step.separator, sentence(step, index)]));
  $("#text").children[focused]?.focus();
  $("#text").ariaBusy = String(Boolean(writing));
  $("#invitation").hidden = Boolean(steps.length || writing);
  $("#tools").hidden = !$("#invitation").hidden;
  $("#stop").disabled = !writing;
  $("#edit").disabled = !steps[selected];
  showRound(selected + 1, steps[selected], meanings, replaceSelected);
  showStandings(steps);
  if (!writing) history.replaceState(null, "", steps.length ? link() : location.pathname); // so a reload loses nothing
}
