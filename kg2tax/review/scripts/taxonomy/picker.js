// The dialog in which any class, or any IRI, is chosen as a parent.
import { byId, number, span } from "../shared/dom.js";
import { typedIri, isReserved } from "../shared/lines.js";
import { makeList } from "../shared/list.js";
import { matcher, ranked } from "../shared/search.js";
import { nameOf } from "./axioms.js";
import { classFor, classes, knownClass, parentsOf, TOP, wordsOf } from "./model.js";

let [offers, offered, pickedFor, onPick] = [[], 0, null, null];

function offerRow({ id, iri }) {
  if (iri) return { content: span("grow", "Use the IRI ", span("iri", iri)) };
  const [above] = parentsOf(id);
  const name = span("grow", nameOf(id), above !== TOP && span("quiet", ` under ${nameOf(above)}`));
  return { content: [name, span("figure", number(classes.subjects[id]))] };
}

function pick(place) {
  if (!offers[place]) return;
  byId("picker").close();
  onPick(offers[place].id ?? classFor(offers[place].iri));
}

const offerList = makeList(byId("offers"), { row: offerRow, onClick: pick });

function offer(place) {
  offered = Math.max(0, Math.min(place, offers.length - 1));
  offerList.choose(offers.length ? offered : -1);
  byId("pick").setAttribute("aria-activedescendant", offers.length ? `offers-${offered}` : "");
}

function findOffers() {
  const typed = byId("pick").value.trim();
  const match = matcher(typed);
  const others = [...classes.iri.keys()].filter(
    (id) => id !== pickedFor && !isReserved(classes.iri[id]),
  );
  others.sort((a, b) => classes.subjects[b] - classes.subjects[a]);
  const found = typed ? ranked(others, (id) => match([wordsOf(id)], [classes.iri[id]])) : others;
  const iri = typedIri(typed);
  const isNew = iri && knownClass(iri) === undefined && !isReserved(iri);
  offers = [...(isNew ? [{ iri }] : []), ...found.map((id) => ({ id }))];
  byId("offers").hidden = !offers.length;
  byId("no-offer").hidden = offers.length > 0;
  offerList.show(offers, -1);
  offer(0);
}

export function pickParent(child, then) {
  [pickedFor, onPick] = [child, then];
  byId("picker-title").textContent = `A parent for ${nameOf(child)}`;
  byId("pick").value = "";
  byId("picker").showModal();
  byId("pick").focus();
  findOffers();
}

byId("pick").addEventListener("input", findOffers);
byId("pick").addEventListener("keydown", (event) => {
  const action = {
    ArrowDown: () => offer(offered + 1),
    ArrowUp: () => offer(offered - 1),
    Enter: () => pick(offered),
  }[event.key];
  if (action) {
    event.preventDefault();
    action();
  }
});
