// The list of mistakes and their player. A mistake that has no `motion` can only be named.

const SUREST_LISTED = 100;

class Mistakes {
  // They come with the surest first.
  constructor(all, figure) {
    Object.assign(this, { all, list: byId("mistakes").querySelector(".rows") });
    this.player = all.length ? new Player(byId("player"), figure) : null;
    byId("mistakes").querySelector(".grid").hidden = !all.length;
    byId("all-mistakes").onclick = () => this.showSurest();
    this.showSurest();
  }

  showSurest() {
    const listed = this.all.slice(0, SUREST_LISTED);
    const some = `. These are the ${listed.length} surest; a red cell above lists all of its own`;
    const order = listed.length < this.all.length ? some : listed.length > 1 ? ", the surest first" : "";
    this.show(listed, `${counted(this.all.length, "clip")} with a wrong best class${order}.`);
    byId("all-mistakes").hidden = true;
  }

  showConfusion(label, takenFor) {
    const listed = this.all.filter(({ truth, best }) => truth === label && best === takenFor);
    const playing = listed.filter(({ motion }) => motion).length;
    const some = playing < listed.length ? `; this page can play ${playing} and names the rest` : "";
    this.show(listed, `${counted(listed.length, "clip")} of ${label} taken for ${takenFor}${some}.`);
    this.reveal();
  }

  showPicked(listed) {
    const several = `${listed.length} mistakes lie at that spot of the map, the nearest first.`;
    this.show(listed, listed.length > 1 ? several : "The mistake that you picked on the map.");
    this.reveal();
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
    const file = cut(mistake.file);
    file.classList.add("muted");
    const remarks = [mistake.unknown && "unknown", !mistake.motion && "name only"].filter(Boolean);
    const pick = () => {
      this.play(mistake);
      if (mistake.motion) this.player.reveal();
    };
    const score = span("", mistake.guess.top[0][1].toFixed(2));
    return listRow(pick, cut(`${mistake.truth} → ${mistake.best}`), score, file, span("muted", remarks.join(", ")));
  }

  play(mistake) {
    for (const [one, row] of this.rows) row.ariaCurrent = String(one === mistake);
    byId("mistake").replaceChildren(
      element("h3", {}, mistake.file),
      element("p", {}, span("muted", "True class: "), mistake.truth),
      scoreBars(mistake.guess),
    );
    byId("player").classList.toggle("empty", !mistake.motion);
    if (mistake.motion) this.player.load(mistake.motion);
    else this.player.setPlaying(false);
  }

  reveal() {
    byId("mistakes").scrollIntoView();
    this.player.reveal();
  }
}
