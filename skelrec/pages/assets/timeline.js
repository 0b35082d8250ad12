// Events as bars over time. People share a lane only if their events never overlap in time.

const LABELLED_LANE = 28;
const THIN_LANE = 14;
const RULER = 22;
const TICKS_S = [0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 21600, 86400];

// Returns each person's lane; the events come in order of their start.
function lanesOf(events) {
  const lastEnd = new Map();
  for (const { person, end_s } of events) lastEnd.set(person, Math.max(end_s, lastEnd.get(person) ?? 0));
  const [lanes, busyUntil] = [new Map(), []];
  for (const { person, start_s } of events) {
    if (lanes.has(person)) continue;
    const free = busyUntil.findIndex((end) => end <= start_s);
    lanes.set(person, free < 0 ? busyUntil.length : free);
    busyUntil[lanes.get(person)] = lastEnd.get(person);
  }
  return lanes;
}

class Timeline {
  // It shows `span` seconds, and turns the page when the playhead leaves them.
  constructor(canvas, events, duration, span, laneHeight, onSeek) {
    Object.assign(this, { events, duration, span, laneHeight, start: 0, time: 0 });
    this.lanes = lanesOf(events);
    const laneCount = 1 + Math.max(0, ...new Set(this.lanes.values()));
    canvas.style.height = `${laneCount * laneHeight + RULER}px`;
    canvas.hidden = false;
    this.repaint = painter(canvas, (...surface) => this.paint(...surface));
    const seek = (event) =>
      onSeek(this.start + clamp(event.offsetX / canvas.clientWidth, 0, 0.999) * span);
    onDrag(canvas, seek, seek);
  }

  moveTo(time) {
    const moved = Math.abs(time - this.time) / this.span;
    if (moved < 1 / 2000) return; // less than a pixel
    this.time = time;
    if (time < this.start || time > this.start + this.span) {
      this.start = clamp(time - this.span / 10, 0, this.duration - this.span);
    }
    this.repaint();
  }

  paint(context, width, height) {
    const { start, span, laneHeight } = this;
    const x = (time) => ((time - start) / span) * width;
    const bottom = height - RULER;
    context.fillStyle = themeColour("wash");
    context.roundRect(0, 0, width, bottom, 5);
    context.fill();

    const tick = TICKS_S.find((step) => (step / span) * width >= 64) ?? span;
    Object.assign(context, { fillStyle: themeColour("muted"), strokeStyle: themeColour("line") });
    for (let time = Math.ceil(start / tick) * tick; x(time) < width - 36; time += tick) {
      strokeLine(context, [x(time), 0], [x(time), height - 6]);
      context.fillText(clock(time, tick < 1 ? 1 : 0), x(time) + 4, height - 6);
    }

    Object.assign(context, { strokeStyle: themeColour("wash"), lineWidth: 1.5 });
    for (const event of this.events) {
      const [left, right] = [Math.max(x(event.start_s), 0), Math.min(x(event.end_s), width)];
      if (right <= left) continue;
      const top = this.lanes.get(event.person) * laneHeight;
      context.fillStyle = event.colour;
      context.beginPath();
      context.roundRect(left, top + 2, Math.max(right - left, 1), laneHeight - 4, 4);
      context.fill();
      if (laneHeight < LABELLED_LANE) continue;
      context.stroke();
      context.fillStyle = "#10131a";
      context.fillText(shortened(context, event.text, right - left - 10), left + 6, top + 18);
    }

    Object.assign(context, { strokeStyle: themeColour("ink"), lineWidth: 2 });
    const playhead = clamp(x(this.time), 1, width - 1);
    strokeLine(context, [playhead, 0], [playhead, bottom + 3]);
  }
}
