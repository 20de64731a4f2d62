// How surprising each character was, and what each contestant expects next.

import { $, bar, counted, element, quiet } from "./dom.js";
import { valuesOf } from "./fields.js";
import { asker, startTool } from "./tool.js";

const HOTTEST = 8; // bits: one chance in 256
const LIKELIEST = 6;
const UNSEEN = { " ": "space", "\n": "new line", "\t": "tab" };
const form = $("#inspect form");
const voiceOf = ({ voice }) => ({ voice: voice || null });

export function startInspecting() {
  startTool("inspect", render, voiceOf);
  let pause;
  form.addEventListener("input", () => {
    clearTimeout(pause);
    pause = setTimeout(() => form.checkValidity() && form.requestSubmit(), 300);
  });
}

function render({ characters, next }) {
  const voice = voiceOf(valuesOf(form));
  const expected = element("div", { id: "expected" }, ...expectations(next, characters));
  const send = asker("inspect", expected);
  const heat = element("p", { id: "heat", className: "prose", dir: "auto" });
  characters.forEach(({ character, bits }, index) => {
    const title = `${UNSEEN[character] ?? character}: ${bits.toFixed(1)} bits`;
    const span = element("span", { title, className: character === "\n" ? "break" : "" }, character);
    span.style.setProperty("--heat", Math.min(1, bits / HOTTEST));
    span.onclick = () => {
      heat.querySelector(".chosen")?.classList.remove("chosen");
      span.classList.add("chosen");
      const before = characters.slice(0, index);
      send({ text: joined(before), ...voice }, (found) => expectations(found.next, before, character));
    };
    heat.append(span);
  });
  requestAnimationFrame(() => (heat.scrollTop = heat.scrollHeight)); // to where the user is typing
  const mean = characters.reduce((sum, { bits }) => sum + bits, 0) / Math.max(1, characters.length);
  const legend = quiet(`${counted(characters.length, "character")}, ${mean.toFixed(2)} bits each on average. Expected `);
  legend.append(element("span", { className: "scale" }), ` surprising (${HOTTEST} bits or more).`);
  const hint = quiet("Select a character to see what was expected in its place.");
  return [element("div", { className: "card" }, heat, legend, hint), expected];
}

const joined = (characters) => characters.map(({ character }) => character).join("");

function expectations(next, before, actual) {
  const where = before.length ? `after “${before.length > 30 ? "…" : ""}${joined(before.slice(-30))}”` : "at the start";
  const cards = Object.entries(next).map(([contestant, chances]) => {
    // An object lists keys such as "7" first, whatever order they came in.
    const likeliest = Object.entries(chances).sort((one, other) => other[1] - one[1]);
    const bars = likeliest.slice(0, LIKELIEST).map(([character, chance]) => {
      const row = bar(UNSEEN[character] ?? character, chance, chance < 0.001 ? "<0.1%" : `${(100 * chance).toFixed(1)}%`);
      row.classList.toggle("chosen", character === actual);
      return row;
    });
    return element("div", { className: "card parts" }, element("h3", {}, contestant), ...bars);
  });
  return [element("h2", {}, `Expected ${where}`), ...cards];
}
