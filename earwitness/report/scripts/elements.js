// Making elements and lists. Users' text reaches the page through textContent alone.
const byId = (id) => document.getElementById(id);
const line = (points) => `M${points.map((point) => point.map((x) => x.toFixed(2))).join("L")}`;

function add(parent, tag, attributes = {}, text = "") {
  const isSvg = tag === "svg" || parent instanceof SVGElement;
  const element = isSvg ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// A row in a source's colour, which starts with a button: the time, if any, the source, then `detail`.
function addRow(list, track, { time, detail, isCited, onclick }) {
  const row = add(list, "li", { style: `--own:${track.colour}`, class: isCited ? "cited" : "" });
  const button = add(row, "button", { tabindex: -1 });
  if (time) button.append(add(button, "time", {}, time), " ");
  button.append(add(button, "bdi", { class: "source" }, track.name), " ");
  add(button, "span", {}, detail);
  button.onclick = onclick;
  return row;
}

const shownButtons = (list) => [...list.querySelectorAll("li:not([hidden]) > button")];

function setTabStop(list, button = shownButtons(list)[0]) {
  list.querySelector("[tabindex='0']")?.setAttribute("tabindex", -1);
  button?.setAttribute("tabindex", 0);
}

// However long a list is, Tab stops in it once, and the arrow keys move within it.
function walkWithArrows(list) {
  setTabStop(list);
  list.addEventListener("focusin", ({ target }) => target.matches("button") && setTabStop(list, target));
  list.onkeydown = (event) => {
    const step = { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10, Home: -Infinity, End: Infinity }[event.key];
    if (!step) return;
    const buttons = shownButtons(list);
    buttons[Math.max(0, Math.min(buttons.length - 1, buttons.indexOf(event.target) + step))]?.focus();
    event.preventDefault();
  };
}

// Scrolls the list alone: scrollIntoView would also pull the page away from the map.
function reveal(list, element) {
  const top = element.offsetTop - list.scrollTop;
  if (top < 0 || top + element.offsetHeight > list.clientHeight) list.scrollTop = element.offsetTop - list.clientHeight / 3;
}

// Gives a function that marks some rows as sounding. The list follows each row that starts to, unless it is being walked.
function soundingMarker(list) {
  let marked = new Set();
  return (rows) => {
    const sounding = new Set(rows), started = [...sounding.difference(marked)];
    for (const row of sounding.symmetricDifference(marked)) row.classList.toggle("sounding");
    marked = sounding;
    const newest = started.findLast((row) => !row.hidden);
    if (newest && !list.querySelector(":focus")) {
      reveal(list, newest);
      setTabStop(list, newest.firstChild);
    }
  };
}
