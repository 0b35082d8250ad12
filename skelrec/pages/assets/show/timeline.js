// Strips that share one time axis. Events, repetitions and marks are all spans, which have a
// `start_s`, an `end_s`, a `label` and a `person`.

const LANE = 28;
const TALLEST_STRIP = 6 * LANE;
const PIXELS_A_SECOND = 30; // at first; a gesture is then wide enough to drag its ends
const SHORTEST_VIEW_S = 2;
const TICKS_S = [0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 21600, 86400];

const byStart = (one, other) => one.start_s - other.start_s;
const overlap = (one, other) => Math.min(one.end_s, other.end_s) - Math.max(one.start_s, other.start_s);

// Returns each span's lane; the spans come in order of their start. A person's spans keep to one
// lane, which passes to somebody else after the last of them.
function lanesOf(spans) {
  const lastEnd = new Map();
  for (const { person, end_s } of spans) lastEnd.set(person, Math.max(end_s, lastEnd.get(person) ?? 0));
  const [lanes, busyUntil] = [new Map(), []];
  for (const { person, start_s } of spans) {
    if (lanes.has(person)) continue;
    const free = busyUntil.findIndex((end) => end <= start_s);
    lanes.set(person, free < 0 ? busyUntil.length : free);
    busyUntil[lanes.get(person)] = lastEnd.get(person);
  }
  // Where nobody shares a lane, the order of their names keeps people's places alike in all strips.
  if (lanes.size === busyUntil.length) [...lanes.keys()].sort().forEach((person, lane) => lanes.set(person, lane));
  return spans.map(({ person }) => lanes.get(person));
}

class Timeline {
  // It shows `length` seconds from `start`, and turns the page when the playhead leaves them.
  // `look` gives the `colour(label)` and the `text(span)` of a span.
  constructor(duration, look, onSeek) {
    Object.assign(this, { duration, look, onSeek, root: byId("timeline"), start: 0, time: 0, strips: [] });
    const fitting = this.root.clientWidth / PIXELS_A_SECOND;
    this.length = duration <= 1.5 * fitting || !fitting ? duration : fitting;
    this.add(byId("ruler"), (...surface) => this.paintRuler(...surface));
    this.seekOnDrag(byId("ruler"));
    byId("zoom-in").onclick = () => this.zoom(0.5);
    byId("zoom-out").onclick = () => this.zoom(2);
    onKeys({ "+": () => this.zoom(0.5), "=": () => this.zoom(0.5), "-": () => this.zoom(2) });
    const pan = (event) => {
      if (Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
      event.preventDefault();
      this.scrollTo(this.start + (event.deltaX / this.root.clientWidth) * this.length);
    };
    this.root.addEventListener("wheel", pan, { passive: false });
    this.scrollTo(0);
  }

  // Shows a strip and the heading above it. Returns the function that paints it again.
  add(canvas, paint) {
    canvas.hidden = false;
    canvas.previousElementSibling?.removeAttribute("hidden");
    this.strips.push(painter(canvas, paint));
    return this.strips.at(-1);
  }

  seekOnDrag(canvas) {
    const seek = (event) => this.dragTo(event);
    onDrag(canvas, { press: seek, move: seek });
  }

  // Shows the whole recording's spans in a thin strip, with a frame round the part in view.
  addOverview(getSpans) {
    const canvas = byId("overview").firstChild;
    this.repaintOverview = painter(canvas, (context, width, height) => {
      for (const { start_s, end_s, label } of getSpans()) {
        context.fillStyle = this.look.colour(label);
        const scale = width / this.duration;
        context.fillRect(start_s * scale, 6, Math.max((end_s - start_s) * scale, 1), height - 12);
      }
    });
    const seek = (event) => {
      const time = clamp(event.offsetX / canvas.clientWidth, 0, 1) * this.duration;
      this.scrollTo(time - this.length / 2);
      this.onSeek(time);
    };
    onDrag(canvas, { press: seek, move: seek });
  }

  x(time) {
    return ((time - this.start) / this.length) * this.root.clientWidth;
  }

  timeAt(event) {
    const { left, width } = this.root.getBoundingClientRect();
    return clamp(this.start + ((event.clientX - left) / width) * this.length, 0, this.duration);
  }

  // Moves the playhead to the pointer. Dragging past either side scrolls the view.
  dragTo(event) {
    const time = this.timeAt(event);
    const start = clamp(this.start, time - this.length, time);
    if (start !== this.start) this.scrollTo(start);
    this.onSeek(time);
    return time;
  }

  moveTo(time) {
    const outside = time < this.start - 1e-6 || time > this.start + this.length + 1e-6;
    this.time = time;
    if (outside) this.scrollTo(time - this.length / 10);
    this.placePlayhead();
  }

  zoom(factor) {
    const before = this.length;
    this.length = Math.min(Math.max(before * factor, SHORTEST_VIEW_S), this.duration);
    this.scrollTo(this.time - ((this.time - this.start) * this.length) / before);
  }

  scrollTo(start) {
    this.start = clamp(start, 0, this.duration - this.length);
    const share = (seconds) => `${(100 * seconds) / this.duration}%`;
    Object.assign(byId("overview").lastChild.style, { left: share(this.start), width: share(this.length) });
    this.placePlayhead();
    for (const repaint of this.strips) repaint();
  }

  placePlayhead() {
    this.root.style.setProperty("--playhead", `${(100 * (this.time - this.start)) / this.length}%`);
  }

  paintRuler(context, width, height) {
    const tick = TICKS_S.find((step) => (step / this.length) * width >= 64) ?? this.length;
    Object.assign(context, { fillStyle: themeColour("muted"), strokeStyle: themeColour("line") });
    for (let time = Math.ceil(this.start / tick) * tick; this.x(time) < width - 36; time += tick) {
      strokeLine(context, [this.x(time), 2], [this.x(time), height]);
      context.fillText(clock(time, tick < 1 ? 1 : 0), this.x(time) + 4, height - 6);
    }
  }
}

// A strip of spans as labelled bars.
class SpanStrip {
  constructor(timeline, canvas, leastHeight = LANE) {
    Object.assign(this, { timeline, canvas, leastHeight, spans: [], lanes: [], chosen: null });
    this.repaint = timeline.add(canvas, (...surface) => this.paint(...surface));
  }

  show(spans, chosen = null) {
    Object.assign(this, { spans, chosen, lanes: lanesOf(spans) });
    const count = 1 + Math.max(0, ...distinct(this.lanes));
    const height = clamp(count * LANE, this.leastHeight, TALLEST_STRIP);
    this.laneHeight = height / count;
    this.canvas.style.height = `${height}px`;
    this.repaint();
  }

  // Returns the spans in the lane that the pointer is over.
  laneAt({ offsetY }) {
    return this.spans.filter((_, index) => this.lanes[index] === Math.floor(offsetY / this.laneHeight));
  }

  paint(context) {
    const { timeline, laneHeight } = this;
    const view = { start_s: timeline.start, end_s: timeline.start + timeline.length };
    const margin = Math.min(2, laneHeight / 8);
    const paintBar = (one, lane) => {
      const [left, right] = [timeline.x(one.start_s), timeline.x(one.end_s)];
      const chosen = one === this.chosen;
      context.fillStyle = timeline.look.colour(one.label);
      context.strokeStyle = themeColour(chosen ? "ink" : "wash");
      context.lineWidth = chosen ? 2.5 : 1;
      context.beginPath();
      context.roundRect(left, lane * laneHeight + margin, Math.max(right - left, 2), laneHeight - 2 * margin, 4);
      context.fill();
      if (chosen || right - left > 4) context.stroke();
      if (laneHeight < 18) return;
      const from = Math.max(left, 0) + 4;
      context.fillStyle = "#10131a";
      const text = shortened(context, timeline.look.text(one), right - from - 2);
      context.fillText(text, from, (lane + 0.5) * laneHeight + 4);
    };
    this.spans.forEach((one, index) => overlap(one, view) >= 0 && paintBar(one, this.lanes[index]));
    const top = this.spans.indexOf(this.chosen);
    if (top >= 0) paintBar(this.chosen, this.lanes[top]);
  }
}
