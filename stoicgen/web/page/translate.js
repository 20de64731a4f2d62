import { ask } from "./api.js";
import { $, element, onSubmit, say } from "./dom.js";

export function startTranslating({ example }) {
  $("#translate textarea").value = example;
  onSubmit($("#translate form"), async ({ text }) => {
    const result = await ask("translate", { text: text.value });
    Object.assign($("#translation"), { textContent: result.text, hidden: false });
    $("#maps").replaceChildren(...result.attention.map(attentionMap));
    if (result.is_cut) say("A sentence did not end by itself, and stops at the length limit.", true);
  });
}

function attentionMap({ source, target, weights }) {
  const strongest = Math.max(...weights.flat());
  const head = source.map((token) => element("th", { scope: "col" }, element("span", {}, token)));
  const rows = target.map((token, row) => {
    const cells = weights[row].map((weight, column) => {
      const label = `${token} ← ${source[column]}: ${Math.round(100 * weight)}%`;
      const cell = element("td", { title: label, ariaLabel: label });
      cell.style.setProperty("--weight", `${(100 * weight) / strongest}%`);
      return cell;
    });
    return element("tr", {}, element("th", { scope: "row" }, token), ...cells);
  });
  return element(
    "div",
    { className: "card map", tabIndex: 0 },
    element("p", { className: "quiet" }, "Attention: where the decoder looked as it wrote each token."),
    element("table", {}, element("tr", {}, element("th", {}), ...head), ...rows),
  );
}
