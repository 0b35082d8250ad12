// The page of one recording: this joins the player, the timeline, the lists and the marks.

const { model, motion, people } = data;
const crowd = data.most_at_once > 1;
const [events, repetitions, sets] = [data.events, data.repetitions, data.sets].map((all = []) => all.sort(byStart));
const shortId = (id) => (id.length > 10 ? `…${id.slice(-5)}` : id);
const isShown = (person) => !byId("person").value || [null, byId("person").value].includes(person);
// Someone who is alone may get a new number after each absence, and is the same person all the same.
const samePerson = (one, other) => !crowd || one === other;
const shownOf = (spans) => spans.filter(({ person }) => isShown(person));
const during = (spans, time) => spans.filter(({ start_s, end_s }) => start_s <= time && time < end_s);

// The classes that were found come first, since the first colours lie furthest apart.
const knownLabels = distinct([...events, ...sets].map(({ label }) => label).concat(model?.classes ?? []));
let palette = new Map();
const look = {
  colour: (label) => (label ? classColour(palette.get(label) ?? palette.size) : "#a9b0c0"),
  text: ({ person, label, number }) =>
    (crowd && person !== null ? `${shortId(person)}: ` : "") + (number ?? (label || "unnamed")),
};

function describeRecording() {
  document.title = `${data.file} · skelrec`;
  byId("title").textContent = data.file;
  const most = counted(data.most_at_once, "person", "people");
  byId("facts").textContent = [
    data.format,
    `${data.layout}, ${data.figure.dims}D`,
    `${counted(data.frames, "frame")} at ${Number((1 / motion.frame_s).toPrecision(3))} fps`,
    crowd && people.length > data.most_at_once ? `up to ${most} at a time` : most,
    ...(model ? [`${model.name}, ${counted(model.classes.length, "class", "classes")}`] : []),
    ...data.notes,
    ...(motion.stride > 1 ? [`one frame in ${motion.stride} is drawn`] : []),
    ...(data.windows?.left_out ? [`the ${counted(data.windows.left_out, "lowest window")} are not drawn`] : []),
  ].join(" · ");
  if (!model) addNote(`No predictions: ${data.unlabelled}.`);
  if (data.whole) byId("whole").append(scoreBars(data.whole));
  byId("whole").hidden = !data.whole;
}

function offerPeople() {
  const named = distinct([...people, ...(data.marks ?? []).map(({ person }) => person)]).filter(Boolean);
  for (const [id, anybody] of [["person", "Everybody"], ["mark-person", "Whoever acts"]]) {
    byId(id).append(new Option(anybody, ""), ...named.map((name) => new Option(`Person ${shortId(name)}`, name)));
    byId(id).hidden = !crowd;
  }
}

// Returns what marking can start from, by its description. The page opens with the first.
function draftsOfMarks() {
  const outsideSets = events.filter((event) =>
    sets.every((set) => !samePerson(set.person, event.person) || overlap(set, event) < (event.end_s - event.start_s) / 4),
  );
  const found = (spans) => spans.map((one) => ({ ...one, person: crowd ? one.person : null }));
  const guesses = [
    ["events", found(events)],
    ["repetitions", found(repetitions.length ? [...repetitions, ...outsideSets] : [])],
  ].filter(([, spans]) => spans.length);
  // A shipped model seldom knows the gestures that are being marked, but any of them can be counted.
  if (!data.own_model) guesses.reverse();
  return new Map([...(data.marks ? [["saved marks", data.marks]] : []), ...guesses, ["nothing", []]]);
}

// A new mark in a crowd is for the person chosen in the menu, or for the only one on the stage.
function whoActs({ start_s, end_s }) {
  if (!crowd) return null;
  const there = player.motion.posesAt((start_s + end_s) / 2).filter(({ person }) => person >= 0);
  return byId("person").value || (there.length === 1 ? people[there[0].person] : null);
}

function paintMarks(draft = editor.open, instead = null) {
  const others = shownOf(marks.all).filter((mark) => mark !== instead);
  markStrip.show(draft ? [...others, draft].sort(byStart) : others, draft ?? marks.chosen);
}

function showMarks() {
  const labels = distinct([...marks.all.map(({ label }) => label), ...knownLabels]);
  palette = new Map(distinct([...knownLabels, ...labels]).map((label, index) => [label, index]));
  paintMarks();
  markList.show(shownOf(marks.all));
  markList.highlight(marks.chosen ? [marks.chosen] : [], true);
  editor.refresh(labels);
  timeline.repaintOverview();
}

function showEverything() {
  showMarks();
  for (const [view, spans] of findings) view.show(shownOf(spans));
  windows?.repaint();
}

function followPlayhead(poses, time) {
  const [current, repeating] = [during(events, time), during(repetitions, time)];
  const named = poses.filter(({ person }) => person >= 0);
  for (const pose of named) {
    const own = (spans) => spans.findLast(({ person }) => samePerson(person, people[pose.person]));
    const number = own(repeating)?.number;
    const action = [own(current)?.label, number && `#${number}`].filter(Boolean).join(" ");
    pose.caption = [crowd && shortId(people[pose.person]), action].filter(Boolean).join(": ");
  }
  timeline.moveTo(time);
  eventList?.highlight(current, !player.playing); // a list that moved by itself could not be read
  windows?.explain(named.map(({ person }) => people[person]), time);
  if (editor.open) paintMarks();
}

function jumpTo(one) {
  player.seek(one.start_s);
  player.reveal();
}

function addStrip(id) {
  timeline.seekOnDrag(byId(id));
  return new SpanStrip(timeline, byId(id));
}

describeRecording();
offerPeople();
const player = new Player(byId("player"), data.figure, followPlayhead);
const timeline = new Timeline(motion.duration_s, look, (time) => player.pauseAt(time));
const windows = data.windows && new Windows(data.windows, model, timeline, isShown);

const findings = []; // pairs of a strip or a list, and the spans that it shows
const eventList = model && new SpanList(byId("events"), "event", look, jumpTo, ({ score }) => score.toFixed(2));
if (model) findings.push([eventList, events], [addStrip("event-strip"), events]);
if (sets.length) {
  const setList = new SpanList(byId("sets"), "set", look, jumpTo, (set) => `× ${set.repetitions}`);
  findings.push([setList, sets], [addStrip("repetition-strip"), repetitions]);
}

const drafts = draftsOfMarks();
const [[origin, firstMarks]] = drafts;
const marks = new Marks(firstMarks, motion.duration_s, showMarks);
const editor = new MarkEditor(marks, player, drafts, whoActs);
const markStrip = new SpanStrip(timeline, byId("mark-strip"), LANE + 8);
const markList = new SpanList(byId("marks"), "mark", look, (mark) => {
  editor.pick(mark);
  player.reveal();
});
enableDragging(markStrip, editor, (draft, instead) => paintMarks(draft ?? undefined, instead));
timeline.addOverview(() => shownOf(marks.all.length ? marks.all : events));
byId("person").onchange = () => {
  marks.chosen = null;
  showEverything();
  player.seek(player.time);
};

showEverything();
if (!data.marks && firstMarks.length) {
  editor.say(`These marks are a copy of the ${origin}. Correct them, then save them for fit and evaluate.`);
}
player.load(motion);
