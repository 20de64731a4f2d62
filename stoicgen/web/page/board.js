// The leaderboard of one round, and the standings of all.

import { $, element, entry } from "./dom.js";

export function showRound(number, step, meanings, choose) {
  $("#round").textContent = step ? `Round ${number}` : "Leaderboard";
  const items = (step?.candidates ?? []).map((candidate, place) => {
    const isChosen = candidate.text === step.text;
    const name = element("span", { className: "name" }, candidate.member, place ? "" : " · winner");
    const action = isChosen
      ? element("span", { className: "quiet" }, "in the text")
      : element("button", { onclick: () => choose(candidate.text), ariaLabel: `Use ${candidate.member}'s` }, "Use this");
    const item = entry(candidate, meanings, [name, action], [candidate.text]);
    item.classList.toggle("chosen", isChosen);
    return item;
  });
  $("#candidates").replaceChildren(...items);
}

export function showStandings(steps) {
  const standings = new Map();
  for (const { candidates = [] } of steps) {
    candidates.forEach(({ member, score }, place) => {
      const { wins = 0, total = 0, rounds = 0 } = standings.get(member) ?? {};
      standings.set(member, { member, wins: wins + (place === 0), total: total + score, rounds: rounds + 1 });
    });
  }
  const rows = [...standings.values()]
    .map(({ member, wins, total, rounds }) => [member, wins, (total / rounds).toFixed(3)])
    .sort((one, other) => other[1] - one[1] || other[2] - one[2])
    .map((cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, cell))));
  $("#standings tbody").replaceChildren(...rows);
  $("#standings").hidden = !rows.length;
}
