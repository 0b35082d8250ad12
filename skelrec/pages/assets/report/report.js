// The page of one evaluation.

const ROWS_A_TABLE = 24; // a longer table is cut into parts that stand side by side
const percent = (value) => (value === null ? "–" : `${value.toFixed(1)}%`);
const decimals = (value) => value?.toFixed(2) ?? "–";
const seconds = (value) => (value === null ? "–" : `${value.toFixed(1)} s`);
const total = (items) => items.reduce((sum, item) => sum + item.clips, 0);

function describeEvaluation() {
  byId("title").textContent = `${data.model} on ${data.data}`;
  document.title = `${byId("title").textContent} · skelrec`;
  byId("facts").textContent = [
    ...(data.events ? [counted(data.events.recordings, "marked recording")] : []),
    counted(data.clips, "clip"),
    ...(data.split ? [`the test side of the split ${data.split}`] : []),
    `${data.classes.length} of the model's ${counted(data.model_classes.length, "class", "classes")}`,
    ...(data.unreadable ? [`${counted(data.unreadable, "more file")} could not be read`] : []),
    ...data.notes,
  ].join(" · ");
  if (data.clips && !data.scored) {
    addNote(`No class of the data is one of the model's: ${data.model_classes.join(", ")}.`);
  } else if (data.trained_on) {
    const others = data.top1_unseen === null ? "" : ` On the others it is ${percent(data.top1_unseen)}.`;
    addNote(`The model was trained on ${data.trained_on} of these clips, which flatters top-1.${others}`);
  }
}

// Each tile is [name, value, detail].
function addTiles(id, tiles) {
  for (const [name, value, detail] of tiles) {
    const parts = [span("", name), element("strong", {}, value), span("muted", detail)];
    byId(id).append(element("div", { className: "card" }, ...parts));
  }
}

function addClipTiles() {
  const right = data.scored - total(data.confusions);
  const trained = data.trained_on === null ? "the model lists no clips" : `of ${counted(data.clips, "clip")}`;
  addTiles("tiles", [
    ["Right label", percent(data.right_label), "mean of the classes; unknown is wrong"],
    ["Top-1", percent(data.top1), `${right.toLocaleString("en")} of ${counted(data.scored, "clip")}`],
    ["Called unknown", percent(data.unknown), "counted apart from top-1"],
    ["Top-1 when answered", percent(data.top1_answered), "without the unknown clips"],
    ["Trained on", data.trained_on ?? "–", trained],
  ]);
}

function addEvents(events, mistakes) {
  addTiles("event-tiles", [
    ["Event F1", decimals(events.f1), `precision ${decimals(events.precision)}, recall ${decimals(events.recall)}`],
    ["Actions found", events.found, `of ${events.actions} marked`],
    ["False events a minute", decimals(events.false_per_minute), `${events.false} in ${events.minutes.toFixed(1)} minutes`],
    ["Delay after the action", seconds(events.median_delay_s), `the median; nine in ten within ${seconds(events.p90_delay_s)}`],
  ]);
  const errors = (count, label, missed) => {
    const onclick = () => mistakes.showEventErrors(label, missed);
    return count ? element("button", { type: "button", className: "link wrong", onclick }, count) : 0;
  };
  fillTable(
    "events",
    ["class", "found", "missed", "false", "precision", "recall", "F1"],
    events.classes.map((one) => [
      cut(one.label),
      one.found,
      errors(one.actions - one.found, one.label, true),
      errors(one.false, one.label, false),
      ...[one.precision, one.recall, one.f1].map(decimals),
    ]),
  );
}

function fillTable(id, columns, rows) {
  const line = (tag, cells) =>
    element("tr", {}, ...cells.map((cell) => element(tag, {}, ...[cell].flat())));
  byId(id).hidden = !rows.length;
  const size = Math.ceil(rows.length / Math.ceil(rows.length / ROWS_A_TABLE));
  for (let first = 0; first < rows.length; first += size) {
    const part = rows.slice(first, first + size).map((row) => line("td", row));
    byId(id).querySelector(".tables").append(element("table", {}, line("th", columns), ...part));
  }
}

function addTables() {
  fillTable(
    "classes",
    ["class", "clips", "top-1", "precision", "unknown"],
    data.classes.map((one) => [
      cut(one.label),
      one.clips,
      [bar(one.top1 / 100), span("figure", percent(one.top1))],
      percent(one.precision),
      percent(one.unknown),
    ]),
  );
  fillTable(
    "lacking",
    ["class", "clips", "unknown", "nearest class"],
    data.lacking.map((one) => [cut(one.label), one.clips, percent(one.unknown), cut(one.nearest)]),
  );
}

function addMap(mistakes) {
  // A dot that stands for a mistake takes its facts and its motion from the list of mistakes.
  const points = data.points.map((point) => Object.assign(data.mistakes[point.mistake] ?? {}, point));
  const some = points.length < data.clips ? `${points.length.toLocaleString("en")} of the clips` : "each clip";
  byId("map-caption").textContent =
    `A dot for ${some}, placed by t-SNE: neighbours look alike to the model, and long distances mean little.`;
  const describe = (point) => {
    byId("map-clip").textContent = point
      ? `${point.file}: ${point.truth} → ${point.best}${point.unknown ? " (called unknown)" : ""}`
      : "Point at a dot. A ringed dot is a mistake, and a click plays it.";
  };
  describe();
  drawMap(byId("map"), points, describe, (picked) => mistakes.showPicked(picked));
}

describeEvaluation();
addClipTiles();
addTables();
const mistakes = new Mistakes(data.mistakes, data.event_errors, data.figure);
if (data.events) addEvents(data.events, mistakes);
addMap(mistakes);
drawMatrix(byId("matrix"), data.classes, data.confusions, (...pair) => mistakes.showConfusion(...pair));
document.querySelector("main").classList.toggle("many-classes", data.classes.length > ROWS_A_TABLE);
byId("tiles").hidden = byId("confusions").hidden = !data.scored;
byId("mistakes").hidden = !data.scored && !data.event_errors.length;
byId("embeddings").hidden = !data.clips;
byId("event-tiles").hidden = !data.events;
byId("as-clips").hidden = !data.events || !data.scored;
