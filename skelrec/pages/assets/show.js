// The page of one recording.

const DETAIL_S = 30;
const PEOPLE_WITH_SCORES = 3;
const { answers, motion, people } = data;
const events = data.events.sort((one, other) => one.start_s - other.start_s);
const shortId = (id) => (id.length > 10 ? `…${id.slice(-5)}` : id);

function describeRecording() {
  document.title = `${data.file} · skelrec`;
  byId("title").textContent = data.file;
  byId("facts").textContent = [
    data.format,
    `${data.layout}, ${data.figure.dims}D`,
    `${counted(data.frames, "frame")} at ${Number((1 / motion.frame_s).toPrecision(3))} fps`,
    counted(people.length, "person", "people"),
    ...(answers ? [`${answers.model}, ${counted(answers.classes.length, "class", "classes")}`] : []),
    ...data.notes,
    ...(motion.stride > 1 ? [`one frame in ${motion.stride} is drawn`] : []),
  ].join(" · ");
  if (!answers) addNote(`No predictions: ${data.unlabelled}.`);
  byId("answers").hidden = !answers;
  document.querySelector("main").classList.toggle("labelled", Boolean(answers));
}

function listEvents() {
  const [heading, list] = byId("events").children;
  heading.textContent = events.length ? counted(events.length, "event") : "No events";
  const labels = [...new Set(events.map((event) => event.label))];
  for (const event of events) {
    event.colour = classColour(labels.indexOf(event.label));
    event.text = people.length > 1 ? `${shortId(event.person)}: ${event.label}` : event.label;
    const swatch = span("swatch", "");
    swatch.style.background = event.colour;
    event.row = element(
      "button",
      { type: "button", onclick: () => player.seek(event.start_s) },
      swatch,
      cut(event.text),
      span("muted", `${clock(event.start_s)}–${clock(event.end_s)}`),
      span("", event.score.toFixed(2)),
    );
    list.append(event.row);
  }
}

let eventsMarked = [];
function markEvents(current) {
  const list = byId("events").lastElementChild;
  const begun = current.find((event) => !eventsMarked.includes(event));
  for (const { row } of eventsMarked) row.ariaCurrent = "false";
  for (const { row } of current) row.ariaCurrent = "true";
  eventsMarked = current;
  if (!begun) return;
  const below = begun.row.offsetTop - list.scrollTop;
  if (below < 0 || below > list.clientHeight - begun.row.offsetHeight) list.scrollTop += below;
}

let guessesShown = null;
function showGuesses(poses, time) {
  const found = poses
    .map((pose) => people[pose.person])
    .filter((person) => Object.hasOwn(answers.along, person))
    .slice(0, PEOPLE_WITH_SCORES)
    .map((person) => [person, indexAt(answers.along[person].time_s, time)])
    .sort();
  if (String(found) === guessesShown) return;
  guessesShown = String(found);
  const blocks = found.flatMap(([person, index]) => [
    ...(people.length > 1 ? [element("h3", {}, `Person ${shortId(person)}`)] : []),
    scoreBars(answers.along[person].guesses[index], found.length > 1 ? 3 : undefined),
  ]);
  if (!blocks.length) blocks.push(span("muted", "Nobody to judge."));
  byId("along").lastElementChild.replaceChildren(...blocks);
}

function addTimelines() {
  const duration = motion.duration_s;
  const add = (id, span, laneHeight) =>
    new Timeline(byId(id), events, duration, span, laneHeight, (time) => player.pauseAt(time));
  if (duration <= 1.5 * DETAIL_S) return [add("detail", duration, LABELLED_LANE)];
  return [add("detail", DETAIL_S, LABELLED_LANE), add("overview", duration, THIN_LANE)];
}

function followPlayhead(poses, time) {
  const current = events.filter((event) => event.start_s <= time && time < event.end_s);
  for (const pose of poses.filter(({ person }) => person >= 0)) {
    const person = people[pose.person];
    const action = current.findLast((event) => event.person === person)?.label;
    pose.caption = [people.length > 1 && shortId(person), action].filter(Boolean).join(": ");
  }
  markEvents(current);
  if (answers?.along) showGuesses(poses, time);
  for (const timeline of timelines) timeline.moveTo(time);
}

describeRecording();
listEvents();
if (answers?.whole) {
  byId("whole").hidden = false;
  byId("whole").append(scoreBars(answers.whole));
}
if (answers?.along) {
  byId("along").hidden = false;
  byId("along").lastChild.classList.toggle("crowd", people.length > 1);
  byId("along").firstChild.textContent = `The ${answers.window_s.toFixed(1)} s around the playhead`;
}
const timelines = answers ? addTimelines() : [];
const player = new Player(byId("player"), data.figure, followPlayhead);
player.load(motion);
