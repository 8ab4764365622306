// The dialog in which one of many things is chosen, by typing.
import { byId } from "./dom.js";
import { makeList } from "./list.js";

let [offers, offered, offersFor] = [[], 0, null];

function pick(place) {
  if (!offers[place]) return;
  byId("picker").close();
  offers[place].choose();
}

const offerList = makeList(byId("offers"), {
  row: (each) => ({ content: each.content() }),
  onClick: pick,
});

function offer(place) {
  offered = Math.max(0, Math.min(place, offers.length - 1));
  offerList.choose(offers.length ? offered : -1);
  byId("pick").setAttribute("aria-activedescendant", offers.length ? `offers-${offered}` : "");
}

function findOffers() {
  offers = offersFor(byId("pick").value.trim());
  byId("offers").hidden = !offers.length;
  byId("no-offer").hidden = offers.length > 0;
  offerList.show(offers, -1);
  offer(0);
}

// `find` gives the offers for what is typed, each with the functions `content` and `choose`.
export function pickAmong(title, find) {
  offersFor = find;
  byId("picker-title").textContent = title;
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
