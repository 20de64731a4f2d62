import { ask } from "./api.js";
import { $, say } from "./dom.js";
import { startScoring } from "./score.js";
import { startTranslating } from "./translate.js";
import { startWriting } from "./write.js";

const tabs = document.querySelectorAll("nav button");
for (const tab of tabs) {
  tab.addEventListener("click", () => {
    for (const each of tabs) {
      each.setAttribute("aria-pressed", each === tab);
      $(`#${each.dataset.view}`).hidden = each !== tab;
    }
  });
}

try {
  const models = await ask("models");
  $("#loaded").textContent = `${models.name}: ${models.members.slice(0, 4).join(", ")}${models.members[4] ? "…" : ""}`;
  $("[data-view=translate]").hidden = !models.translator;
  startScoring(models);
  if (models.translator) startTranslating(models.translator);
  startWriting(models);
} catch (error) {
  say(error.message, true);
}
