// Reads and writes the lines of a decisions file. Their forms come from kg2tax/review/decisions.py.
import { data } from "./data.js";

const WORD = /"(?:[^"\\]|\\.)*"|<[^<> \t]*>(?!\S)|#[^]*|\S+/g;
const ABSOLUTE_IRI = /^[a-z][a-z\d+.-]*:(?:[^ \p{Cc}<>"{}|\\^`%[\]]|%[\da-f]{2}|\[[\da-f:]+\])*$/iu;
const isSlot = (word) => word === word.toUpperCase();
// Reversed, so that "accept class CLASS" is tried before "accept CHILD PARENT", which also fits it.
const FORMS = data.grammar.forms.map(([form, question]) => [form.split(" "), question]).reverse();

export const keyOf = (question, ...about) => `${question} ${about.join(" ")}`;
export const quoted = (name) => JSON.stringify(name.toWellFormed().split(/\s+/).join(" ").trim());

// An IRI as a user types it: bare, in angle brackets or with a known prefix. Null for anything
// else.
function iriFrom(word) {
  const colon = word.indexOf(":");
  const [prefix, rest] = [word.slice(0, colon), word.slice(colon + 1)];
  let iri = word;
  if (word.startsWith("<") && word.endsWith(">")) iri = word.slice(1, -1);
  else if (Object.hasOwn(data.grammar.prefixes, prefix)) iri = data.grammar.prefixes[prefix] + rest;
  return ABSOLUTE_IRI.test(iri) && iri.indexOf("#") === iri.lastIndexOf("#") ? iri : null;
}

// In a field, "ex:Name" is likelier an unknown prefix than an IRI of the scheme "ex".
export const typedIri = (text) =>
  iriFrom(text) !== text || /^urn:|:\/\//.test(text) ? iriFrom(text) : null;

export const isReserved = (iri) =>
  data.grammar.reserved.some((start) => `<${iri}`.startsWith(start));

// The value of a word in a slot such as CHILD or NAME, and the spelling in which it is written out.
function slotValue(slot, word) {
  if (slot === "KIND" || slot === "SAMPLE") return [word.toLowerCase(), word.toLowerCase()];
  if (slot === "NAME") {
    if (!/^".*\S.*"$/.test(word)) throw new Error(`${word} is not a name in double quotes`);
    const name = quoted(JSON.parse(word.replaceAll("\t", " ")));
    return [JSON.parse(name), name];
  }
  if (slot === "PATH") {
    // The steps of a path are in angle brackets or have a prefix. A single one may be bare.
    const steps = /^\w+:\/\//.test(word) ? [word] : (word.match(/\^?(<[^<>]*>|[^/]+)/g) ?? [""]);
    const spelt = steps.map((step) => step.replace(/[^^].*/, (iri) => slotValue("IRI", iri)[1]));
    return [spelt.join("/"), spelt.join("/")];
  }
  const iri = iriFrom(word);
  if (!iri) throw new Error(`${word} is not an IRI`);
  return [iri, `<${iri}>`];
}

// Null for a blank line or a comment. Two decisions with one `key` answer the same question.
export function decisionIn(text) {
  const words = (text.match(WORD) ?? []).filter((word) => !word.startsWith("#"));
  if (!words.length) return null;
  const fits = ([slots]) =>
    slots.length === words.length &&
    slots.every((slot, at) => isSlot(slot) || slot === words[at].toLowerCase());
  const [slots, question] = FORMS.find(fits) ?? [];
  if (!slots) throw new Error("this is no decision");
  const values = {};
  const spelt = slots.map((slot, at) => {
    if (!isSlot(slot)) return slot;
    const [value, spelling] = slotValue(slot, words[at]);
    values[slot] = value;
    return spelling;
  });
  if (values.PARENT && values.PARENT === values.CHILD)
    throw new Error("the child is its own parent");
  const about = data.grammar.about.map((slot) => values[slot]).filter(Boolean);
  return {
    key: keyOf(question, ...about),
    question,
    verb: slots[0],
    values,
    line: spelt.join(" "),
    text,
  };
}

// The decisions of a file, by key.
export function decisionsIn(file) {
  const found = new Map();
  for (const [at, text] of file.split(/\r\n?|\n/).entries()) {
    try {
      const decision = decisionIn(text);
      if (!decision) continue;
      if ((found.get(decision.key) ?? decision).line !== decision.line)
        throw new Error("this contradicts an earlier line");
      found.set(decision.key, decision);
    } catch (error) {
      throw new Error(`line ${at + 1}: ${error.message}`);
    }
  }
  return found;
}
