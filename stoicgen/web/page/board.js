// The leaderboard of one round, as it was decided, and the standings of all.

import { models } from "./api.js";
import { $, counted, element, entry, quiet } from "./dom.js";
import { checksum, isBlank } from "./draft.js";

let shown;

export function showRound(steps, index, choose) {
  const step = steps[index];
  $("#decided").hidden = !step;
  if (!step) return;
  $("#round").textContent = step.round || step.isShared ? `Round ${index + 1}` : "Your own words";
  $("#history").textContent = history(step, steps.slice(0, index));
  if (step === shown) return; // or a button would be swapped under the pointer
  shown = step;
  const items = (step.round?.candidates ?? []).map((candidate, place) => {
    const isChosen = candidate.text === step.text;
    const name = element("span", { className: "name" }, candidate.member, place ? "" : " · winner");
    const action = isChosen
      ? element("span", { className: "quiet" }, "in the text")
      : element("button", { onclick: () => choose(candidate.text), disabled: isBlank(candidate.text) }, "Use this");
    if (!isChosen) action.ariaLabel = `Use this, by ${candidate.member}`;
    const item = entry(candidate, models.scorers, [name, action], [candidate.text]);
    item.classList.toggle("chosen", isChosen);
    return item;
  });
  $("#candidates").replaceChildren(...items);
}

function history({ round, guide, isOwn, isShared }, before) {
  if (isShared) return "This came in a link, which holds only the text. Its rivals and scores are not known.";
  if (!round) return "No round was held for these.";
  const { effort, temperature, topic } = round.settings;
  const absent = round.contestants.filter((name) => !round.candidates.some(({ member }) => member === name));
  return [
    `Written with effort ${effort}, temperature ${temperature}${round.voice ? `, voice ${round.voice}` : ""}.`,
    guide && `Guided by ${guide}${topic ? `, on “${topic}”` : ""}.`,
    absent.length && `No candidate came from ${absent.join(", ")}.`,
    isOwn && "You have edited it since.",
    round.after !== checksum(before) && "The text before it has changed since.",
  ]
    .filter(Boolean)
    .join(" ");
}

export function showStandings(steps) {
  const known = steps.filter((step) => step.round);
  const standings = new Map();
  for (const { round } of known) {
    for (const member of round.contestants) {
      const place = round.candidates.findIndex((candidate) => candidate.member === member);
      const score = round.candidates[place]?.score ?? 0; // it finished nothing
      const { wins = 0, total = 0, rounds = 0 } = standings.get(member) ?? {};
      standings.set(member, { member, wins: wins + (place === 0), total: total + score, rounds: rounds + 1 });
    }
  }
  const rows = [...standings.values()]
    .sort((one, other) => other.wins - one.wins || other.total / other.rounds - one.total / one.rounds)
    .map(({ member, wins, total, rounds }) => [member, wins, (total / rounds).toFixed(3)])
    .map((cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, cell))));
  const unknown = steps.filter((step) => step.isShared).length;
  const without = unknown ? `, without ${unknown} from a link` : "";
  $("#standings caption").replaceChildren(quiet(`Standings of ${counted(known.length, "round")}${without}`));
  $("#standings tbody").replaceChildren(...rows);
  $("#standings").hidden = !rows.length;
}
