// Keys, drags and lists, which behave alike on both pages.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// A click leaves the focus on a button or a menu, but the page's keys must go on working after it.
// So a control keeps its own keys only if the user reached it with Tab.
let tabbedTo = null;
let tabbing = false;
addEventListener("keydown", (event) => (tabbing = event.key === "Tab"), true);
addEventListener("pointerdown", () => ([tabbedTo, tabbing] = [null, false]), true);
addEventListener("focusin", (event) => (tabbedTo = tabbing ? event.target : null));

function keepsKey(target, name) {
  if (target.matches(".field")) return !["Ctrl+s", "Escape"].includes(name);
  if (target !== tabbedTo || name.startsWith("Ctrl+")) return false;
  return target.matches("select") || (name === " " && target.matches("button, [type=checkbox]"));
}

// `actions` maps names such as "m", "ArrowLeft" and "Ctrl+z" to functions, for the whole page.
function onKeys(actions) {
  addEventListener("keydown", (event) => {
    const { key = "", target } = event; // picking a suggestion in a text field sends no key
    const name = (event.ctrlKey || event.metaKey ? "Ctrl+" : "") + (key.length > 1 ? key : key.toLowerCase());
    if (!actions[name] || event.altKey || event.defaultPrevented || keepsKey(target, name)) return;
    event.preventDefault();
    // A button or a menu that kept the focus would act on the key as well in some browsers.
    if (target !== tabbedTo && target.matches("select, [type=checkbox]")) target.blur();
    actions[name](event);
  });
}

// Calls act([right, down]) for an arrow key while the target has the focus. Only Tab gives it the
// focus, so that the arrows still step through the frames after a click on it.
function onArrows(target, act) {
  refuseClickFocus(target);
  target.addEventListener("keydown", (event) => {
    if (!ARROWS[event.key] || event.altKey) return;
    event.preventDefault();
    act(ARROWS[event.key]);
  });
}

function refuseClickFocus(target) {
  target.addEventListener("pointerdown", () => document.activeElement.blur());
  target.addEventListener("mousedown", (event) => event.preventDefault());
}

// Calls press, then move until release. If a finger turns out to scroll the page, cancel ends it.
function onDrag(target, { press, move, release, cancel }) {
  let pointer = null;
  const during = (act, ends) => (event) => {
    if (event.pointerId !== pointer) return;
    if (ends) pointer = null;
    act?.(event);
  };
  refuseClickFocus(target);
  target.addEventListener("pointerdown", (event) => {
    if (event.button || !event.isPrimary) return;
    pointer = event.pointerId;
    target.setPointerCapture(pointer);
    press(event);
  });
  target.addEventListener("pointermove", during(move, false));
  target.addEventListener("pointerup", during(release, true));
  target.addEventListener("pointercancel", during(cancel, true));
}

const listRow = (onclick, ...cells) => element("button", { type: "button", tabIndex: -1, onclick }, ...cells);

// Fills a list with rows. It is one stop for Tab, and the up and down arrows move within it.
function fillRows(list, rows) {
  list.replaceChildren();
  for (const row of rows) list.append(Object.assign(row, { tabIndex: row === rows[0] ? 0 : -1 }));
  list.onkeydown = (event) => {
    const { key, target } = event;
    const next = { ArrowUp: target.previousSibling, ArrowDown: target.nextSibling }[key];
    if (!next) return;
    event.preventDefault();
    for (const stop of list.querySelectorAll("[tabindex='0']")) stop.tabIndex = -1;
    Object.assign(next, { tabIndex: 0 }).focus();
  };
}

// Scrolls a list, and never the page, so that a row is in sight.
function scrollToRow(list, row) {
  const below = row.offsetTop - list.scrollTop;
  if (below < 0 || below > list.clientHeight - row.offsetHeight) list.scrollTop += below;
}
