// The pieces that pages are built from.
export const byId = (id) => document.getElementById(id);

const numberFormat = new Intl.NumberFormat("en");
export const number = (value) => numberFormat.format(value);
export const counted = (count, one, many = `${one}s`) =>
  `${number(count)} ${count === 1 ? one : many}`;
// Rounds down, so that only the whole makes 100%.
export const percent = (share) =>
  share > 0 && share < 0.01 ? "<1%" : `${Math.floor(100 * share + 1e-9)}%`;

// Children are nodes or plain text, never markup: no label can become part of the page.
export function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) made.addEventListener(name.slice(2), value);
    else if (value !== null && value !== undefined) made.setAttribute(name, value);
  }
  return fill(made, children);
}

export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return parent;
}

export const span = (kind, ...children) => element("span", { class: kind }, children);
export const quiet = (...children) => element("p", { class: "quiet" }, children);
export const badge = (word, kind = word) => span(`badge ${kind}`, word.replaceAll("_", " "));
export const section = (title, ...content) => [element("h3", {}, title), content];
export const keyHint = (key) => key && element("kbd", { "aria-hidden": true }, key);

export const button = (content, onclick, attributes = {}) =>
  element("button", { type: "button", onclick, ...attributes }, content);

export const meter = (share) =>
  element("span", { class: "meter" }, element("span", { style: `width: ${100 * share}%` }));

// Subjects as [label, IRI]. Says so when they are only some of `total`.
export function subjectList(title, subjects, total) {
  if (!subjects.length) return null;
  const size =
    subjects.length < total ? `a sample of ${subjects.length} of ${number(total)}` : `all ${total}`;
  const row = ([label, iri]) => element("li", {}, label, " ", span("iri", iri));
  return [quiet(`${title} (${size}):`), element("ul", { class: "subjects" }, subjects.map(row))];
}

// A text field that calls `save` when it is left or Enter is pressed. `save` may return an
// objection.
export function field(id, title, value, placeholder, save) {
  const input = element("input", {
    id,
    value,
    placeholder,
    type: "text",
    spellcheck: false,
    autocomplete: "off",
  });
  input.addEventListener("input", () => input.setCustomValidity(""));
  let saved = value;
  input.addEventListener("change", () => {
    const typed = input.value.trim();
    input.setCustomValidity((typed !== saved && save(typed)) || "");
    if (input.reportValidity()) saved = typed;
  });
  // An objection keeps the keyboard in the field.
  input.addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      input.value = saved;
      input.setCustomValidity("");
    }
    if (event.key !== "Enter" || event.isComposing) return;
    input.dispatchEvent(new Event("change"));
    if (!input.validity.valid) event.preventDefault();
  });
  return element("label", { class: "field" }, element("span", {}, title), input);
}
