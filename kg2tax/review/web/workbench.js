// What every review has: filters, a list, the evidence for its chosen item, keys and an address.
//
// A page is an object with:
//   items(filters, address)  the list; `address` names what is to be chosen
//   addressOf(item)          the fields that name it in the address
//   row(item), detail(item)  how it is shown
//   isOpen(item)             whether it still needs a decision
//   questions                all that needs a decision, for the progress bar
//   verdicts                 by key: decides an item, and moves on unless it returns false
//   takeBack(item)           takes back what is decided about it
//   bulk(filters)            for the open items: [title, decide many, perhaps which it applies to]
// It may also have `keys` (others, by key), `remark` (on a downloaded line), `whenChosen`,
// `whenClicked`, `whenDropped`, `isRelisted` (whether a decision has changed the list), `ifEmpty`
// (what to show for some filters) and `filtersFor` (those that show an address which they hide).
import { whenDecided } from "./decisions.js";
import { button, byId, fill, number, quiet } from "./dom.js";
import { makeList } from "./list.js";
import { say, startToolbar } from "./toolbar.js";

const ALL_DONE = "All that is listed is decided.";
const filterForm = byId("filters");
const filterValues = () => Object.fromEntries(new FormData(filterForm));
const DEFAULT_FILTERS = filterValues();
let [reviewed, listed, chosenPlace, mainList, isStale] = [null, [], -1, null, false];

export const chosenItem = () => listed[chosenPlace];
export const focusList = () => byId("list").focus({ preventScroll: true });
const chosenAddress = () => (chosenItem() ? reviewed.addressOf(chosenItem()) : {});

function writeAddress(method) {
  const changed = Object.entries(filterValues()).filter(
    ([name, value]) => value !== DEFAULT_FILTERS[name],
  );
  const named = Object.entries(chosenAddress()).filter(([, value]) => value);
  try {
    history[method](null, "", `#${new URLSearchParams([...changed, ...named])}`);
  } catch {
    // Browsers limit how often the address may change. The next choice catches up.
  }
}

function showDetail() {
  const pane = byId("detail");
  isStale = false;
  const controls = () => [...pane.querySelectorAll("button, input, select")];
  const focused = controls().indexOf(document.activeElement);
  fill(
    pane,
    chosenItem()
      ? reviewed.detail(chosenItem())
      : (reviewed.ifEmpty?.(filterValues()) ??
          quiet("Nothing matches the search and the filters.")),
  );
  if (focused >= 0) (controls()[focused] ?? byId("list")).focus({ preventScroll: true });
}

function showCounts() {
  const { questions, isOpen } = reviewed;
  const done = questions.length - questions.filter(isOpen).length;
  Object.assign(byId("progress"), { max: questions.length || 1, value: done });
  byId("progress-text").textContent = `${number(done)} of ${number(questions.length)} decided`;
  byId("status").textContent = `${number(listed.length)} listed`;
  const actions = reviewed.bulk(filterValues());
  const open = actions.length ? listed.filter(isOpen) : [];
  function bulkButton([title, decideAll, applies]) {
    const some = applies ? open.filter(applies) : open;
    const hint = { title: "Applies to all that is listed and undecided, and asks first." };
    return (
      some.length > 1 &&
      button(`${title} ${number(some.length)}`, () => (focusList(), decideAll(some)), hint)
    );
  }
  fill(byId("bulk"), actions.map(bulkButton));
}

// A text field saves when it is left. If the evidence were redrawn at that moment, the click or the
// Tab that left the field would lose its target.
const isLeavingField = () => window.event?.type === "change" && window.event.target.type === "text";

function afterChoosing(method) {
  if ((isStale = isLeavingField())) return;
  // The focus must not pass to a button of another item.
  if (byId("detail").contains(document.activeElement)) focusList();
  showDetail();
  byId("detail").scrollTop = 0;
  reviewed.whenChosen?.(chosenItem());
  if (method) writeAddress(method);
}

export function chooseAt(place) {
  if (!listed.length) return;
  chosenPlace = Math.max(0, Math.min(place, listed.length - 1));
  mainList.choose(chosenPlace);
  afterChoosing("replaceState");
}

export const placeOfChosen = () => [listed, chosenPlace];

function placeOf(address) {
  const fits = (item, exactly) =>
    Object.entries(reviewed.addressOf(item)).every(([name, value], at) =>
      at && !exactly ? true : (value ?? "") === (address[name] ?? ""),
    );
  if (!listed.length || !address[Object.keys(reviewed.addressOf(listed[0]))[0]]) return null;
  const exact = listed.findIndex((item) => fits(item, true));
  return exact >= 0 ? exact : listed.findIndex((item) => fits(item, false));
}

// Makes the list anew. The evidence always belongs to the row that is highlighted.
export function relist(
  address = chosenAddress(),
  { method = "replaceState", inPlace = false, insist = false, nearby = false } = {},
) {
  listed = reviewed.items(filterValues(), address);
  const place = placeOf(address);
  const elsewhere = insist && (place === -1 || !listed.length) && reviewed.filtersFor?.(address);
  if (elsewhere) return goTo({ ...address, ...elsewhere }, method, false);
  if (insist && place === -1) say("This page has nothing at that address.", { isProblem: true });
  chosenPlace =
    insist && place === -1
      ? -1
      : place === null || place < 0
        ? Math.min(nearby ? Math.max(chosenPlace, 0) : 0, listed.length - 1)
        : place;
  byId("list").hidden = !listed.length;
  mainList.show(listed, chosenPlace, { inPlace });
  showCounts();
  afterChoosing(method);
}

// Sets the filters and the choice together. Filters that are not named go back to their defaults.
export function goTo(address, method = "pushState", insist = true) {
  for (const [name, value] of Object.entries(DEFAULT_FILTERS)) {
    const control = filterForm.elements[name];
    control.value = address[name] ?? value;
    if (control.selectedIndex === -1) control.value = value;
  }
  const names = Object.keys(DEFAULT_FILTERS);
  const rest = Object.fromEntries(
    Object.entries(address).filter(([name]) => !names.includes(name)),
  );
  relist(rest, { method, insist: insist && Object.keys(rest).length > 0 });
}

export const goWithin = (address) => goTo({ ...filterValues(), ...address });
const visit = (hash, method) =>
  goTo(Object.fromEntries(new URLSearchParams(hash.slice(1))), method);

export const redrawList = () => (mainList.redraw(), showDetail());

export function moveOn() {
  const later = listed.findIndex((item, place) => place > chosenPlace && reviewed.isOpen(item));
  const next = later >= 0 ? later : listed.findIndex(reviewed.isOpen);
  if (next >= 0) {
    chooseAt(next);
    byId("list").scrollIntoView({ block: "nearest" });
  } else if (!byId("said").textContent.endsWith(ALL_DONE))
    say(`${byId("said").textContent} ${ALL_DONE}`);
}

function onKey(event, target = event.target) {
  const typing = target.matches("input:not([type=radio]), select");
  if (
    document.querySelector("dialog[open]") ||
    event.altKey ||
    event.isComposing ||
    event.defaultPrevented
  )
    return;
  if (typing) {
    const leaves =
      event.target.type === "search"
        ? ["Enter", "ArrowDown"]
        : event.target.type === "text"
          ? ["Enter"]
          : [];
    if (leaves.includes(event.key) || event.key === "Escape") {
      event.preventDefault();
      focusList();
    }
    return;
  }
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const undoing = () => byId(event.shiftKey ? "redo" : "undo").click();
  const inList = target === byId("list") || target === document.body;
  const item = chosenItem();
  const step = (by) => () => chooseAt(chosenPlace + by);
  const deciding = item && reviewed.verdicts[key];
  const actions =
    event.ctrlKey || event.metaKey
      ? { z: undoing }
      : {
          ...(inList && {
            ArrowDown: step(1),
            ArrowUp: step(-1),
            PageDown: step(10),
            PageUp: step(-10),
            Home: step(-Infinity),
            End: step(Infinity),
          }),
          j: step(1),
          k: step(-1),
          n: moveOn,
          ...(item && { c: () => reviewed.takeBack(item) }),
          u: undoing,
          "/": () => byId("search").select(),
          "?": () => byId("help").click(),
          ...(item &&
            reviewed.keys?.[key] &&
            (inList || (key.length === 1 && key !== " ")) && {
              [key]: () => reviewed.keys[key](item),
            }),
          // A key that is held down must not decide what nobody has seen.
          ...(deciding && { [key]: () => event.repeat || deciding(item) === false || moveOn() }),
        };
  if (Object.hasOwn(actions, key)) {
    event.preventDefault();
    actions[key]();
  }
}

export function startReview(page) {
  reviewed = page;
  mainList = makeList(byId("list"), {
    row: page.row,
    onDrop: page.whenDropped && ((from, onto) => page.whenDropped(listed[from], listed[onto])),
    onClick: (place, event) => {
      const earlier = chosenPlace;
      chooseAt(place);
      page.whenClicked?.(chosenItem(), event, earlier);
      // Where the panes are stacked, this brings both into view.
      if (byId("detail").offsetLeft === byId("items").offsetLeft) byId("list").scrollIntoView();
    },
  });
  startToolbar({
    remark: page.remark ?? (() => ""),
    revisit: (hash) => hash === location.hash || visit(hash, "replaceState"),
  });
  whenDecided(() => {
    if (page.isRelisted?.(filterValues()))
      return relist(undefined, { inPlace: true, nearby: true });
    mainList.redraw();
    showCounts();
    if (!(isStale = isLeavingField())) showDetail();
  });
  byId("detail").addEventListener("focusout", ({ relatedTarget }) => {
    if (isStale && !byId("detail").contains(relatedTarget)) showDetail();
  });
  filterForm.addEventListener("submit", (event) => event.preventDefault());
  byId("search").addEventListener("input", ({ target }) =>
    relist(target.value ? {} : chosenAddress()),
  );
  filterForm.addEventListener("change", ({ target }) => {
    // Another view keeps the choice. Another filter or order starts from the top.
    if (target !== byId("search"))
      relist(target.type === "radio" ? chosenAddress() : {}, { method: "pushState" });
  });
  // In a drop-down filter, a letter would choose another option. It is used as a key of the list
  // instead.
  filterForm.addEventListener("keydown", (event) => {
    if (!event.target.matches("select") || !/^[a-z\d/?]$/i.test(event.key)) return;
    focusList();
    onKey(event, byId("list"));
    event.preventDefault();
  });
  byId("next").addEventListener("click", moveOn);
  document.addEventListener("keydown", (event) => onKey(event));
  addEventListener("popstate", () => visit(location.hash, null));
  visit(location.hash, "replaceState");
  focusList();
}
