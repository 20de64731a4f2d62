import { ask } from "./api.js";
import { $, element, entry, onSubmit } from "./dom.js";

export function startScoring(models) {
  onSubmit($("#score form"), async ({ text }) => {
    const scores = await ask("score", { text: text.value });
    $("#scores").replaceChildren(...scores.map((score) => explained(score, models.scorers)));
  });
}

function explained(score, meanings) {
  const characters = [...score.text]; // the server counts code points
  const faults = Object.values(score.faults).flat();
  const local = faults.filter(({ start, end }) => end - start < characters.length); // or one would hide the rest
  const isFaulty = characters.map((_, at) => local.some(({ start, end }) => start <= at && at < end));
  const runs = [];
  characters.forEach((character, at) => {
    if (isFaulty[at] !== isFaulty[at - 1]) runs.push(element(isFaulty[at] ? "mark" : "span", {}));
    runs.at(-1).textContent += character;
  });
  const item = entry(score, meanings, [], runs);
  for (const { start, end, note } of faults) {
    item.append(element("p", { className: "quiet" }, `“${characters.slice(start, end).join("")}” ${note}`));
  }
  return item;
}
