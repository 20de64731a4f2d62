import { models } from "./api.js";
import { element, entry, quiet } from "./dom.js";
import { startTool } from "./tool.js";

export const startScoring = () => startTool("score", (scores) => scores.map(explained));

function explained(score) {
  const characters = [...score.text]; // the server counts code points
  const faults = Object.entries(score.faults).flatMap(([part, found]) => found.map((fault) => ({ part, ...fault })));
  const local = faults.filter(({ start, end }) => end - start < characters.length); // or one would hide the rest
  const isFaulty = characters.map((_, at) => local.some(({ start, end }) => start <= at && at < end));
  const runs = [];
  characters.forEach((character, at) => {
    if (isFaulty[at] !== isFaulty[at - 1]) runs.push(element(isFaulty[at] ? "mark" : "span", {}));
    runs.at(-1).textContent += character;
  });
  const item = entry(score, models.scorers, "guide" in score.parts ? [quiet(`with the opinion of ${models.guide}`)] : [], runs);
  for (const { part, start, end, note } of faults) {
    item.append(quiet(element("span", { className: "chip" }, part), ` “${characters.slice(start, end).join("")}” ${note}`));
  }
  return item;
}
