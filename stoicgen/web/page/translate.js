import { models } from "./api.js";
import { $, counted, element, quiet } from "./dom.js";
import { startTool } from "./tool.js";

export function startTranslating() {
  const { name, members, example } = models.translator;
  $("#translator").textContent = `Translator: “${name}”, with ${counted(members.length, "member")}.`;
  $("#translate textarea").value = example;
  startTool("translate", render);
}

function render({ text, notes, sentences, attention }) {
  return [
    element("p", { id: "translation", className: "card prose", dir: "auto" }, text),
    ...notes.map((note) => element("p", { className: "note" }, `Note: ${note}`)),
    quiet(aboutMaps(attention.length, sentences)),
    ...attention.map(attentionMap),
  ];
}

function aboutMaps(maps, sentences) {
  if (!models.translator.has_attention) return "This translator has no attention, so there are no maps.";
  const rest = ` These are the first ${maps} of ${sentences} sentences; translate a later one alone to see its map.`;
  return `Attention: where the decoder looked as it wrote each token.${maps < sentences ? rest : ""}`;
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
  const table = element("table", {}, element("thead", {}, element("tr", {}, element("th", {}), ...head)), ...rows);
  return element("div", { className: "card" }, element("div", { className: "map", tabIndex: 0 }, table));
}
