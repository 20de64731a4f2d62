// Building the page. Text is only ever appended as text, never parsed.

export const $ = (selector) => document.querySelector(selector);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export const quiet = (...children) => element("p", { className: "quiet" }, ...children);
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** A message, or an Error, in a view's status line. It stays until the next. */
export function say(view, message = "") {
  const isError = message instanceof Error;
  const status = $(`#${view} .status`);
  status.textContent = inPageTerms(view, isError ? message.message : message);
  status.classList.toggle("error", isError);
}

/** The server names a setting as the command line does. Here it goes by its label. */
function inPageTerms(view, message) {
  const named = message.replace(/"[^"]*"|(pass )?(--[a-z-]+|\b(?:min|max|ends)[-_][a-z]+)/g, (whole, pass, option) => {
    const field = option && $(`#${view} [name="${option.replace("--", "").replace("-", "_")}"]`);
    return field ? `${pass ? "use " : ""}“${field.labels[0].textContent.trim()}”` : whole;
  });
  return named.charAt(0).toUpperCase() + named.slice(1);
}

export function onSubmit(form, handle) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    handle();
  });
}

export async function copyText(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // Over plain HTTP, a page on another machine has only the older way. A prompt would cut a long text short.
  document.addEventListener("copy", (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  }, { once: true });
  if (!document.execCommand("copy")) throw new Error("This browser does not let the page copy. Select the text to copy it.");
}

export function bar(name, value, shown = value.toFixed(2), title = "") {
  return element("label", { title }, element("span", {}, name), element("span", {}, shown), element("meter", { value }));
}

/** A scored text, with a bar for each part of its score. */
export function entry({ score, parts }, meanings, heading, text) {
  const bars = Object.entries(parts).map(([name, value]) => bar(name, value, undefined, meanings[name]));
  return element(
    "li",
    { className: "card" },
    element("div", { className: "heading" }, element("b", {}, score.toFixed(3)), ...heading),
    element("p", { className: "prose", dir: "auto" }, ...text),
    element("div", { className: "parts" }, ...bars),
  );
}
