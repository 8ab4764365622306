// Finds things by the words of their names, in any order, whatever their case or accents.
const NOT_WORD = /[^\p{L}\p{N}]+/gu;
export const NO_MATCH = 9;

// With a space on either side of each word. "BowedInstrument" has two.
export const spaced = (text) =>
  ` ${text.normalize("NFD").replace(/\p{M}/gu, "").replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").toLowerCase().replace(NOT_WORD, " ").trim()} `;

export const localName = (iri) => iri.slice(iri.search(/[^/#:]*$/));

// Gives a function from `spaced` names and IRIs to how well they match: 0 is best.
export function matcher(query) {
  const typed = query.trim().replace(/^<|>$/g, "");
  const whole = spaced(query);
  const words = whole.trim().split(" ");
  const joined = words.join("");
  const tiers = [words.map((word) => ` ${word} `), words.map((word) => ` ${word}`), words];
  const endings = ["/", "#"].map((mark) => mark + typed);
  const isIri = /^[a-z]+:\S+$/i.test(typed);
  return (names, iris) => {
    if (iris.some((iri) => iri === typed || iri.endsWith(endings[0]) || iri.endsWith(endings[1]))) return 0;
    if (isIri && iris.some((iri) => iri.includes(typed))) return 2;
    if (!joined) return NO_MATCH;
    const all = names.join("");
    if (!words.every((word) => all.includes(word))) return all.replaceAll(" ", "").includes(joined) ? 3 : NO_MATCH;
    if (names.includes(whole) || all.replaceAll("  ", " ") === whole) return 0;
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
