// Marking with a mouse or a finger: a drag in the strip makes a mark, or moves a mark or its end.

const GRIP = { mouse: 6, touch: 16, pen: 10 }; // how near to a mark's end a press takes it, in pixels
const LEAST_DRAG = 4; // a shorter move is a click

// Returns the mark under the pointer and its part there: "start_s", "end_s" or "whole".
function gripAt(event, strip, chosen) {
  const { timeline } = strip;
  const x = timeline.x(timeline.timeAt(event));
  const reach = GRIP[event.pointerType] ?? GRIP.mouse;
  const grips = strip.laneAt(event).flatMap((mark) => {
    const [left, right] = [timeline.x(mark.start_s), timeline.x(mark.end_s)];
    const outside = Math.max(left - x, x - right, 0);
    // Beside a mark, only the chosen one is gripped, so that a new mark can start next to another.
    if (outside > (mark === chosen ? reach : 2)) return [];
    const inner = Math.min(reach, (right - left) / 3);
    const part = x < left + inner ? "start_s" : x > right - inner ? "end_s" : "whole";
    const isChosenEnd = mark === chosen && part !== "whole";
    return [{ mark, part, rank: isChosenEnd ? -1 : outside + (right - left) / 1e6 }];
  });
  return grips.sort((one, other) => one.rank - other.rank)[0];
}

// onDraft(mark, instead) shows a mark as it is being dragged, in place of another if it is a change.
function enableDragging(strip, editor, onDraft) {
  const { canvas, timeline } = strip;
  const { marks } = editor;
  let drag;

  const draftAt = (time) => {
    const { grip, from, person } = drag;
    if (!grip) return editor.draft(from, time, person);
    const { start_s, end_s } = grip.mark;
    if (grip.part === "whole") {
      const shift = clamp(time - from, -start_s, marks.duration - end_s);
      return { ...grip.mark, ...marks.within(start_s + shift, end_s + shift) };
    }
    return { ...grip.mark, ...marks.within(grip.part === "end_s" ? start_s : end_s, time) };
  };
  const finish = () => {
    drag = null;
    onDraft(null);
  };
  onDrag(canvas, {
    press: (event) => {
      const from = timeline.timeAt(event);
      // In a lane of one person's marks, a new mark is theirs too.
      const lane = strip.laneAt(event).filter(() => Math.max(0, ...distinct(strip.lanes)) > 0);
      const person = (lane.findLast(({ start_s }) => start_s <= from) ?? lane[0])?.person;
      drag = { grip: gripAt(event, strip, marks.chosen), x: event.clientX, from, person };
    },
    move: (event) => {
      if (!drag.draft && Math.abs(event.clientX - drag.x) < LEAST_DRAG) return;
      drag.draft = draftAt(timeline.dragTo(event));
      onDraft(drag.draft, drag.grip?.mark);
    },
    release: (event) => {
      const { grip, draft } = drag;
      finish();
      if (draft && !grip) return editor.add(draft);
      marks.choose(grip?.mark ?? null);
      if (draft) editor.retime(draft.start_s, draft.end_s);
      else timeline.dragTo(event);
    },
    cancel: finish,
  });
  canvas.ondblclick = () => marks.chosen && editor.askForName();
  canvas.addEventListener("pointermove", (event) => {
    if (drag) return;
    const part = gripAt(event, strip, marks.chosen)?.part;
    canvas.style.cursor = part ? (part === "whole" ? "grab" : "ew-resize") : "";
  });
}
