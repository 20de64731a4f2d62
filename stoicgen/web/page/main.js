import { ask, models } from "./api.js";
import { $, element, say } from "./dom.js";
import { startInspecting } from "./inspect.js";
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
  Object.assign(models, await ask("models"));
  $("[data-view=translate]").hidden = !models.translator;
  for (const select of document.querySelectorAll("[name=voice]")) {
    select.append(...models.voices.map((voice) => element("option", {}, voice)));
    select.parentElement.hidden = !models.voices.length;
  }
  for (const name of document.querySelectorAll(".guide-name")) name.textContent = models.guide;
  startScoring();
  startInspecting();
  if (models.translator) startTranslating();
  await startWriting();
  $("#loaded").textContent = `${models.name}: ${models.members.slice(0, 4).join(", ")}${models.members[4] ? "…" : ""}`;
} catch (error) {
  say("write", error);
}
