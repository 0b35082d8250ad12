// The list of mistakes and their player. A mistake is a clip with a wrong best class, a missed
// action or a false event. One that has no `motion` can only be named.

const LISTED_AT_FIRST = 100;

const isMiss = (error) => error.score === null;

// Returns what the list and the panel say of a clip with a wrong best class.
const wrongClip = ({ file, truth, best, unknown, guess }) => ({
  title: `${truth} → ${best}`,
  score: guess.top[0][1],
  place: file,
  remark: unknown && "unknown",
  details: [element("p", {}, span("muted", "True class: "), truth), scoreBars(guess)],
});

// Returns the same for a missed action or a false event.
function wrongEvent(error) {
  const { file, label, score, start_s, end_s } = error;
  const what = isMiss(error) ? `No event matches this mark of ${label}.` : `No mark matches this event of ${label}.`;
  const advice = "The page that skelrec show writes for this file has the scores that the stream gave here.";
  return {
    title: `${isMiss(error) ? "missed" : "false"}: ${label}`,
    score,
    place: `${file} ${clock(start_s)}–${clock(end_s)}`,
    details: [element("p", {}, what), element("p", { className: "muted" }, advice)],
  };
}

const describeMistake = (mistake) => (mistake.guess ? wrongClip(mistake) : wrongEvent(mistake));

class Mistakes {
  // The clips come with the surest first.
  constructor(clips, eventErrors, figure) {
    Object.assign(this, { clips, eventErrors, list: byId("mistakes").querySelector(".rows") });
    this.player = clips.length || eventErrors.length ? new Player(byId("player"), figure) : null;
    byId("mistakes").querySelector(".grid").hidden = byId("mistakes").querySelector(".keys").hidden = !this.player;
    byId("all-mistakes").onclick = () => this.showFirst();
    this.showFirst();
  }

  showFirst() {
    const all = [...this.eventErrors, ...this.clips];
    const kinds = [
      ...(data.events ? [counted(this.eventErrors.length, "missed or false event")] : []),
      `${counted(this.clips.length, "clip")} with a wrong best class${this.clips.length > 1 ? ", the surest first" : ""}`,
    ];
    const some = all.length > LISTED_AT_FIRST ? ` Here are ${LISTED_AT_FIRST}; click a red number above for all of its own.` : "";
    this.show(all.slice(0, LISTED_AT_FIRST), `${kinds.join(", and ")}.${some}`);
    byId("all-mistakes").hidden = true;
  }

  showConfusion(label, takenFor) {
    const listed = this.clips.filter(({ truth, best }) => truth === label && best === takenFor);
    this.showGroup(listed, `${counted(listed.length, "clip")} of ${label} taken for ${takenFor}`);
  }

  showEventErrors(label, missed) {
    const listed = this.eventErrors.filter((error) => error.label === label && isMiss(error) === missed);
    this.showGroup(listed, `${counted(listed.length, missed ? "missed action" : "false event")} of ${label}`);
  }

  showPicked(listed) {
    const several = `${listed.length} mistakes lie at that spot of the map, the nearest first`;
    this.showGroup(listed, listed.length > 1 ? several : "The mistake that you picked on the map");
  }

  showGroup(listed, caption) {
    const playing = listed.filter(({ motion }) => motion).length;
    const some = playing < listed.length ? `; this page can play ${playing} and names the rest` : "";
    this.show(listed, `${caption}${some}.`);
    byId("mistakes").scrollIntoView();
    this.player.reveal();
  }

  show(listed, caption) {
    byId("mistakes-listed").textContent = caption;
    byId("all-mistakes").hidden = false;
    this.rows = new Map(listed.map((mistake) => [mistake, this.rowOf(mistake)]));
    fillRows(this.list, [...this.rows.values()]);
    this.list.scrollTop = 0;
    if (listed.length) this.play(listed[0]);
  }

  rowOf(mistake) {
    const { title, score, place, remark } = describeMistake(mistake);
    const where = cut(place);
    where.classList.add("muted");
    const remarks = [remark, !mistake.motion && "name only"].filter(Boolean).join(", ");
    const pick = () => {
      this.play(mistake);
      if (mistake.motion) this.player.reveal();
    };
    return listRow(pick, cut(title), span("", score?.toFixed(2) ?? ""), where, span("muted", remarks));
  }

  play(mistake) {
    for (const [one, row] of this.rows) row.ariaCurrent = String(one === mistake);
    const { place, details } = describeMistake(mistake);
    byId("mistake").replaceChildren(element("h3", {}, place), ...details);
    byId("player").classList.toggle("empty", !mistake.motion);
    if (mistake.motion) this.player.load(mistake.motion);
    else this.player.setPlaying(false);
  }
}
