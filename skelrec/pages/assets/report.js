// The page of one evaluation.

const percent = (value) => (value === null ? "–" : `${value.toFixed(1)}%`);
const total = (items) => items.reduce((sum, item) => sum + item.clips, 0);
const mistakes = data.mistakes.map((mistake, index) => Object.assign(data.points[index], mistake));
const player = mistakes.length ? new Player(byId("player"), data.figure) : null;

function describeEvaluation() {
  byId("title").textContent = `${data.model} on ${data.data}`;
  document.title = `${byId("title").textContent} · skelrec`;
  byId("facts").textContent = [
    counted(data.clips, "clip"),
    ...(data.split ? [`the test side of the split ${data.split}`] : []),
    `${data.classes.length} of the model's ${counted(data.model_classes.length, "class", "classes")}`,
    ...(data.unreadable ? [`${counted(data.unreadable, "more file")} could not be read`] : []),
  ].join(" · ");
  if (!data.scored) {
    addNote(`No class of the data is one of the model's: ${data.model_classes.join(", ")}.`);
  } else if (data.trained_on) {
    const others = data.top1_unseen === null ? "" : ` On the others it is ${percent(data.top1_unseen)}.`;
    addNote(`The model was trained on ${data.trained_on} of these clips, which flatters top-1.${others}`);
  }
}

function addTiles() {
  const right = data.scored - total(data.confusions);
  const trained = data.trained_on === null ? "the model lists no clips" : `of ${counted(data.clips, "clip")}`;
  const tiles = [
    ["Top-1", percent(data.top1), `${right.toLocaleString("en")} of ${counted(data.scored, "clip")}`],
    ["Called unknown", percent(data.unknown), "counted apart from top-1"],
    ["Top-1 when answered", percent(data.top1_answered), "without the unknown clips"],
    ["Trained on", data.trained_on ?? "–", trained],
  ];
  for (const [name, value, detail] of tiles) {
    const parts = [span("", name), element("strong", {}, value), span("muted", detail)];
    byId("tiles").append(element("div", { className: "card" }, ...parts));
  }
}

function fillTable(id, columns, rows) {
  const line = (tag, cells) =>
    element("tr", {}, ...cells.map((cell) => element(tag, {}, ...[cell].flat())));
  byId(id).hidden = !rows.length;
  byId(id).querySelector("table").append(line("th", columns), ...rows.map((row) => line("td", row)));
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

function playMistake(mistake) {
  for (const other of mistakes) other.row.ariaCurrent = String(other === mistake);
  byId("mistake").replaceChildren(
    element("h3", {}, mistake.file),
    element("p", {}, span("muted", "True class: "), mistake.truth),
    scoreBars(mistake.guess),
  );
  player.load(mistake.motion);
}

// Lists the mistakes of one confusion, or all of them, and plays the first.
function listMistakes(confusion) {
  const belongs = ({ truth, best }) =>
    !confusion || (truth === confusion.label && best === confusion.taken_for);
  const listed = mistakes.filter(belongs);
  const all = total(confusion ? [confusion] : data.confusions);
  const what = confusion ? `of ${confusion.label} taken for ${confusion.taken_for}` : "with a wrong best class";
  const kept = listed.length < all ? `; this page holds ${listed.length}` : "";
  byId("mistakes-listed").textContent =
    `${counted(all, "clip")} ${what}${kept}${listed.length > 1 ? ", the surest first" : ""}.`;
  byId("all-mistakes").hidden = !confusion;
  byId("mistakes").querySelector(".grid").hidden = !listed.length;
  byId("mistakes").querySelector(".rows").replaceChildren(...listed.map((one) => one.row));
  if (listed.length) playMistake(listed[0]);
}

function addMistakes() {
  for (const mistake of mistakes) {
    const file = cut(mistake.file);
    file.classList.add("muted");
    mistake.row = element(
      "button",
      { type: "button", onclick: () => playMistake(mistake) },
      cut(`${mistake.truth} → ${mistake.best}`),
      span("", mistake.guess.top[0][1].toFixed(2)),
      file,
      span("muted", mistake.unknown ? "unknown" : ""),
    );
  }
  byId("all-mistakes").onclick = () => listMistakes();
  listMistakes();
}

function addMap() {
  const some = data.points.length < data.clips ? `${data.points.length} of the clips` : "each clip";
  byId("map-caption").textContent =
    `A dot for ${some}, placed by t-SNE: neighbours look alike to the model, and long distances mean little.`;
  const describe = (point) => {
    byId("map-clip").textContent = point
      ? `${point.file}: ${point.truth} → ${point.best}${point.unknown ? " (called unknown)" : ""}`
      : "Point at a dot. Rings mark mistakes.";
    return Boolean(point?.motion);
  };
  describe();
  drawMap(byId("map"), data.points, describe, (point) => {
    if (!point.motion) return;
    listMistakes();
    playMistake(point);
    byId("mistakes").scrollIntoView();
  });
}

describeEvaluation();
addTiles();
addTables();
addMistakes();
addMap();
drawMatrix(byId("matrix"), data.classes, data.confusions, (label, takenFor) => {
  listMistakes(data.confusions.find((one) => one.label === label && one.taken_for === takenFor));
  byId("mistakes").scrollIntoView();
});
for (const id of ["tiles", "confusions", "mistakes"]) byId(id).hidden = !data.scored;
