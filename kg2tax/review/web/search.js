// Finds things by the words of their names, in any order, whatever their case or accents.
const NOT_WORD = /[^\p{L}\p{N}]+/gu;
export const NO_MATCH = 9;

// The words in lower case, with a space on either side of each: "BowedInstrument" becomes " bowed
// instrument ".
export const spaced = (text) =>
  ` ${text
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .toLowerCase()
    .replace(NOT_WORD, " ")
    .trim()} `;

export const localName = (iri) => iri.slice(iri.search(/[^/#:]*$/));

// Gives a function from `spaced` names and IRIs to how well they match: 0 is best.
export function matcher(query) {
  const typed = query.trim().replace(/^<|>$/g, "");
  const whole = spaced(query);
  const words = whole.trim().split(" ");
  const joined = words.join("");
  const tiers = [words.map((word) => ` ${word} `), words.map((word) => ` ${word}`), words];
  // "bowedinstrument" finds "Bowed instrument".
  const runTogether = new RegExp([...joined].join(" *"), "u");
  const isIri = /^[a-z]+:\S+$/i.test(typed);
  const endsIn = (iri) => iri.endsWith(typed) && "/#".includes(iri.at(-typed.length - 1) ?? "/");
  return (names, iris) => {
    if (iris.some(endsIn)) return 0;
    if (isIri && iris.some((iri) => iri.includes(typed))) return 2;
    if (!joined) return NO_MATCH;
    const all = names.length === 1 ? names[0] : names.join("");
    for (const word of words)
      if (!all.includes(word)) return joined.length > 3 && runTogether.test(all) ? 3 : NO_MATCH;
    if (names.includes(whole) || (names.length > 1 && all.replaceAll("  ", " ") === whole))
      return 0;
    return 1 + tiers.findIndex((tier) => tier.every((word) => all.includes(word)));
  };
}

// The items that match, the best first and otherwise in their order.
export function ranked(items, rankOf) {
  const byRank = [];
  for (const item of items) {
    const rank = rankOf(item);
    if (rank < NO_MATCH) (byRank[rank] ??= []).push(item);
  }
  return byRank.flat();
}
