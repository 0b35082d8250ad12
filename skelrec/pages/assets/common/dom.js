// Small helpers for both pages. Strings reach the page as text nodes, never as markup.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const darkScheme = matchMedia("(prefers-color-scheme: dark)");
const FONT = `12px ${getComputedStyle(document.body).fontFamily}`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const span = (className, text) => element("span", { className }, text);
const cut = (text) => element("span", { className: "cut", title: text }, text);
const counted = (count, one, many = `${one}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
const distinct = (values) => [...new Set(values)];
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const themeColour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

// Steps of the golden angle keep neighbouring classes far apart in hue.
const classColour = (index) => `oklch(${[0.72, 0.8, 0.66][index % 3]} 0.14 ${255 + index * 137.5})`;

function addNote(text) {
  document.querySelector("main").before(element("p", { className: "note" }, text));
}

function clock(seconds, digits = 1) {
  const rounded = Number(seconds.toFixed(digits));
  const rest = (rounded % 60).toFixed(digits).padStart(digits ? digits + 3 : 2, "0");
  return `${Math.floor(rounded / 60)}:${rest}`;
}

// The last index in a rising list whose value is at most `value`, or else 0.
function indexAt(rising, value) {
  let [low, high] = [0, rising.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (rising[middle] <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}

function bar(share) {
  const filled = element("div");
  filled.style.width = `${100 * share}%`;
  return element("div", { className: "bar" }, filled);
}

function scoreBars({ top, reason }) {
  const rows = top.flatMap(([label, score]) => [cut(label), bar(score), span("muted", score.toFixed(2))]);
  if (reason) rows.push(element("p", { className: "muted" }, `Unknown: ${reason}.`));
  return element("div", { className: reason ? "scores unknown" : "scores" }, ...rows);
}

// Returns a function that clears the canvas and calls paint(context, width, height) in CSS pixels.
// It also runs whenever the canvas's size or the colour scheme changes.
function painter(canvas, paint) {
  const repaint = () => {
    const { clientWidth: width, clientHeight: height } = canvas;
    if (!width || !height) return; // hidden
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const context = canvas.getContext("2d");
    context.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(context, { font: FONT, lineCap: "round", lineJoin: "round" });
    paint(context, width, height);
  };
  new ResizeObserver(repaint).observe(canvas);
  darkScheme.addEventListener("change", repaint);
  return repaint;
}

function strokeLine(context, from, to) {
  context.beginPath();
  context.moveTo(from[0], from[1]);
  context.lineTo(to[0], to[1]);
  context.stroke();
}

function circle(context, [x, y], radius) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
}

function shortened(context, text, width) {
  const length = context.measureText(text).width;
  if (length <= width) return text;
  const letters = Math.floor((text.length * width) / length) - 2;
  return letters > 1 ? `${text.slice(0, letters)}…` : "";
}
