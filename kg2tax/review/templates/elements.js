const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const numberFormat = new Intl.NumberFormat("en");
const number = (value) => numberFormat.format(value);
// Rounds down, so that only all subjects make 100%.
const percent = (part, whole) => `${whole ? Math.floor((100 * part) / whole) : 0}%`;

// Children are nodes or plain text, never markup: no label can become part of the page.
function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) made.addEventListener(name.slice(2), value);
    else if (value !== null) made.setAttribute(name, value);
  }
  made.append(...children.flat(2).filter((child) => child || child === 0));
  return made;
}

const badge = (word) => element("span", { class: `badge ${word}` }, word.replace("_", " "));
const iriList = (iris) =>
  element("ul", { class: "plain" }, iris.map((iri) => element("li", { class: "iri" }, iri)));
