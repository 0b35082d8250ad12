// The windows that the stream judged, each with a class and that class's score.

const PEOPLE_IN_PANEL = 3;
const CLASSES_IN_PANEL = 3;
const SLACK_S = 0.05; // a window that starts or ends within a frame of the playhead is over it

class Windows {
  // They come in order of their end. isShown(person) applies the page's choice of a person.
  constructor(packed, model, timeline, isShown) {
    Object.assign(this, { model, timeline, isShown, names: packed.names, longest: packed.longest_s, panel: byId("windows") });
    this.starts = unpack(packed.start_s, Float32Array);
    this.ends = unpack(packed.end_s, Float32Array);
    this.people = unpack(packed.people, Int32Array);
    this.classes = unpack(packed.classes, Uint16Array);
    this.scores = unpack(packed.scores, Uint8Array);
    const canvas = byId("window-strip");
    canvas.previousElementSibling.textContent =
      `Scores of the windows that the stream judged; the dashed line is the threshold, ${model.threshold}`;
    this.repaint = timeline.add(canvas, (...surface) => this.paint(...surface));
    timeline.seekOnDrag(canvas);
    this.panel.hidden = false;
    this.panel.style.setProperty("--threshold", `${100 * model.threshold}%`);
    this.panel.lastChild.classList.toggle("crowd", data.most_at_once > 1);
  }

  // Yields the windows that overlap a stretch of time.
  *between(from, to) {
    for (let index = indexAt(this.ends, from); this.ends[index] <= to + this.longest; index++) {
      const [start_s, end_s, person] = [this.starts[index], this.ends[index], this.names[this.people[index]]];
      if (start_s > to || end_s < from || !this.isShown(person)) continue;
      const score = this.scores[index] / 100;
      yield { start_s, end_s, person, score, label: score ? this.model.classes[this.classes[index]] : "" };
    }
  }

  // Each window is a line from its start to its end, at the height of its score.
  paint(context, width, height) {
    const { timeline, model } = this;
    const y = (score) => height - 4 - score * (height - 8);
    Object.assign(context, { lineCap: "butt", lineWidth: 1.5 });
    for (const one of this.between(timeline.start, timeline.start + timeline.length)) {
      context.strokeStyle = timeline.look.colour(one.label);
      context.globalAlpha = one.score >= model.threshold ? 0.9 : 0.4;
      const [left, right] = [timeline.x(one.start_s), timeline.x(one.end_s)];
      strokeLine(context, [left, y(one.score)], [Math.max(right, left + 1), y(one.score)]);
    }
    Object.assign(context, { globalAlpha: 1, strokeStyle: themeColour("ink"), lineWidth: 1 });
    context.setLineDash([4, 4]);
    strokeLine(context, [0, y(model.threshold)], [width, y(model.threshold)]);
  }

  // Lists, for the people on the stage, each class's best window among those over the playhead.
  explain(people, time) {
    const over = [...this.between(time - SLACK_S, time + SLACK_S)].sort((one, other) => other.score - one.score);
    const listed = distinct(people).filter(this.isShown).sort().slice(0, PEOPLE_IN_PANEL);
    const found = listed.map((person) => {
      const own = over.filter((one) => one.person === person);
      const labels = distinct(own.map(({ label }) => label)).slice(0, CLASSES_IN_PANEL);
      return { person, best: labels.map((label) => own.find((one) => one.label === label)) };
    });
    const key = JSON.stringify(found);
    if (key === this.explained) return;
    this.explained = key;
    const blocks = found.flatMap(({ person, best }) => [
      ...(data.most_at_once > 1 ? [element("h3", {}, `Person ${shortId(person)}`)] : []),
      this.bars(best),
    ]);
    this.panel.lastChild.replaceChildren(...(blocks.length ? blocks : [span("muted", "Nobody is seen here.")]));
  }

  bars(best) {
    if (!best.length) {
      return span("muted", "The stream judged no window here, because it skips people who are at rest.");
    }
    if (!best[0].score) return span("muted", "Every class scores 0: the motion is unlike them, or too little of the body is seen.");
    const cells = best.filter(({ score }) => score).flatMap(({ label, score, start_s, end_s }) => [
      cut(this.model.background.includes(label) ? `${label} (never an event)` : label),
      bar(score),
      span("", score.toFixed(2)),
      span("muted", `${(end_s - start_s).toFixed(1)} s`),
    ]);
    return element("div", { className: "scores" }, ...cells);
  }
}
