// Building the page. Text is only ever appended as text, never parsed.

export const $ = (selector) => document.querySelector(selector);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

let fading;

export function say(message, isError = false) {
  Object.assign($("#status"), { textContent: message, className: isError ? "error" : "" });
  clearTimeout(fading);
  fading = setTimeout(() => ($("#status").textContent = ""), isError ? 12000 : 2500);
}

export function onSubmit(form, handle) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    Promise.resolve(handle(form.elements)).catch((error) => say(error.message, true));
  });
}

/** A scored text, with a bar for each part of its score. */
export function entry({ score, parts }, meanings, heading, text) {
  const bars = Object.entries(parts).map(([name, value]) =>
    element(
      "label",
      { title: meanings[name] ?? "" },
      element("span", {}, name),
      element("span", {}, value.toFixed(2)),
      element("meter", { value }),
    ),
  );
  return element(
    "li",
    { className: "card" },
    element("div", { className: "heading" }, element("b", {}, score.toFixed(3)), ...heading),
    element("p", { className: "prose", dir: "auto" }, ...text),
    element("div", { className: "parts" }, ...bars),
  );
}
