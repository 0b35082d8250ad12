// The fields, buttons and keys that edit and save the marks.

class MarkEditor {
  // `drafts` maps a description, such as "events", to spans that marking can start from.
  // whoActs(span) gives the person for a new mark, or null.
  constructor(marks, player, drafts, whoActs) {
    Object.assign(this, { marks, player, whoActs, begunAt: null, lastLabel: "" });
    this.wireFields();
    for (const [name, spans] of drafts) {
      const onclick = () => marks.change(() => marks.set(spans));
      byId("restart").append(element("button", { type: "button", className: "link", name, onclick }, name));
    }
    const onChosen = (act) => () => marks.chosen && act(marks.chosen);
    const remove = onChosen(() => marks.removeChosen());
    const actions = {
      m: () => this.beginOrEnd(),
      n: () => this.chooseNeighbour(1),
      p: () => this.chooseNeighbour(-1),
      i: onChosen(({ end_s }) => this.retime(player.time, end_s)),
      o: onChosen(({ start_s }) => this.retime(start_s, player.time)),
      r: onChosen(() => this.askForName()),
      Delete: remove,
      Backspace: remove,
      Escape: () => this.letGo(),
      "Ctrl+z": () => marks.undo(),
      "Ctrl+s": () => this.save(),
    };
    onKeys(actions);
    const buttons = { "new-mark": "m", "delete-mark": "Delete", undo: "Ctrl+z", save: "Ctrl+s" };
    for (const [id, key] of Object.entries(buttons)) byId(id).onclick = actions[key];
    addEventListener("beforeunload", (event) => marks.unsaved && event.preventDefault());
  }

  wireFields() {
    const { marks } = this;
    const [label, start, end] = ["label", "start", "end"].map((name) => byId(`mark-${name}`));
    let visit; // everything typed in one visit to a field is undone together
    byId("editor").addEventListener("focusin", () => (visit = {}));
    label.oninput = () => {
      this.lastLabel = label.value.trim();
      marks.change(() => (marks.chosen.label = this.lastLabel), visit);
    };
    for (const field of [start, end]) {
      field.oninput = () => this.retime(start.valueAsNumber, end.valueAsNumber, visit);
      field.onblur = () => this.fillFields();
    }
    byId("editor").onkeydown = (event) => {
      // No name starts with a space, so there the key is meant for the player.
      const plays = event.key === " " && event.target === label && label.selectionStart === 0;
      const enters = event.key === "Enter" && event.target.matches(".field") && !event.isComposing;
      if (!plays && !enters) return;
      event.preventDefault();
      event.target.blur();
      if (plays) this.player.setPlaying(!this.player.playing);
    };
    const person = byId("mark-person");
    person.onchange = () => marks.change(() => (marks.chosen.person = person.value || null));
    byId("rename-alike").onclick = () =>
      marks.change(() => this.alike().forEach((mark) => (mark.label = marks.chosen.label)));
  }

  // Returns the other marks that have the name which the chosen one had before it was renamed.
  alike() {
    const { all, chosen } = this.marks;
    if (!chosen?.label || chosen.label === this.formerLabel) return [];
    return all.filter(({ label }) => label === this.formerLabel);
  }

  // Brings the fields and buttons up to date. `labels` are the names to suggest.
  refresh(labels) {
    const { chosen, history, unsaved } = this.marks;
    if (chosen !== this.shown) [this.shown, this.formerLabel] = [chosen, chosen?.label];
    this.fillFields();
    if (document.activeElement !== byId("mark-label")) {
      byId("labels").replaceChildren(...labels.filter(Boolean).map((label) => new Option(label)));
    }
    const others = this.alike().length;
    const which = this.formerLabel ? `called ${this.formerLabel}` : "without a name";
    byId("rename-alike").textContent = `Give this name to ${counted(others, "other mark")} ${which}`;
    byId("rename-alike").hidden = !others;
    byId("editor").disabled = !chosen;
    byId("undo").disabled = !history.length;
    byId("new-mark").textContent = this.begunAt === null ? "Start a mark here" : "End the mark here";
    if (history.length || unsaved) this.say(unsaved ? "Your changes are not saved yet." : "");
  }

  fillFields() {
    const { label = "", start_s = "", end_s = "", person } = this.marks.chosen ?? {};
    for (const [name, value] of Object.entries({ label, start: start_s, end: end_s, person: person ?? "" })) {
      const field = byId(`mark-${name}`);
      if (field !== document.activeElement || !this.marks.chosen || name === "person") field.value = value;
    }
  }

  say(text, problem = false) {
    byId("status").textContent = text;
    byId("status").classList.toggle("problem", problem);
  }

  // Returns a mark between two times. It has the name last used, since actions are often repeated.
  draft(one, other, person) {
    const times = this.marks.within(one, other);
    return { ...times, label: this.lastLabel, person: person ?? this.whoActs(times) };
  }

  add(mark) {
    if (mark.end_s - mark.start_s < SHORTEST_MARK_S) return this.marks.choose(null);
    this.player.setPlaying(false);
    this.marks.add(mark);
    this.formerLabel = undefined;
    this.askForName();
  }

  // The mark that has been begun at the playhead and not yet ended, or null.
  get open() {
    return this.begunAt === null ? null : this.draft(this.begunAt, this.player.time);
  }

  beginOrEnd() {
    const { open } = this;
    this.begunAt = open ? null : this.player.time;
    if (open) this.add(open);
    else this.marks.choose(null);
  }

  letGo() {
    this.begunAt = null;
    if (document.activeElement.matches(".field")) document.activeElement.blur();
    else this.marks.choose(null);
  }

  askForName() {
    byId("mark-label").focus();
    byId("mark-label").select();
  }

  retime(start_s, end_s, key) {
    if (!this.marks.retime(start_s, end_s, key)) this.say("A mark must end after it starts.", true);
  }

  pick(mark) {
    this.marks.choose(mark);
    this.player.pauseAt(mark.start_s);
  }

  chooseNeighbour(direction) {
    const { all, chosen } = this.marks;
    const { time } = this.player;
    const nearest = () =>
      direction > 0 ? all.find(({ end_s }) => end_s > time) : all.findLast(({ start_s }) => start_s < time);
    const next = chosen ? all[all.indexOf(chosen) + direction] : nearest();
    if (next) this.pick(next);
  }

  save() {
    if (document.activeElement.matches(".field")) document.activeElement.blur();
    const unnamed = this.marks.all.find(({ label }) => !label);
    if (unnamed) {
      this.pick(unnamed);
      this.askForName();
      return this.say("Nothing was saved, because this mark has no name. Name it or delete it.", true);
    }
    this.marks.download(data.marks_file);
    this.say(`Saved to your downloads. Move the file beside ${data.file}, under the name ${data.marks_file}.`);
  }
}
