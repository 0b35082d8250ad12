// A skelrec model file under onnxruntime-web. The same code runs in a browser and in node.
// It takes a clip of one action by one person who is seen throughout. skelrec adds tracking, the
// filling of gaps, and the search for the action in a loosely cut clip.

import * as ort from "onnxruntime-web";

export class Model {
  /** Loads a model from the bytes (a Uint8Array) of its .onnx file. */
  static async load(bytes) {
    const info = readInfo(bytes);
    // A model holds constants that only `fit` reads, and onnxruntime would warn of each.
    const session = await ort.InferenceSession.create(bytes, { logSeverityLevel: 3 });
    return Object.assign(new Model(), { info, session });
  }

  /**
   * Labels a clip. Each frame maps joint names to positions, as { left_wrist: [x, y, z], ... }, and
   * may leave out a lost joint. 3D is right-handed with y up, and 2D is [x, y] with y down.
   * The label is null for unknown.
   */
  async classify(frames, fps) {
    const { class_names, frames: count, layout, people, threshold } = this.info;
    const { joint_names: names, dims } = layout;
    const joints = new Float32Array(count * people * names.length * dims).fill(NaN);
    for (let frame = 0; frame < count; frame++) {
      // Cut the clip into as many equal parts as the model has frames, and sample their middles.
      const middle = ((frame + 0.5) * frames.length) / count - 0.5;
      const at = Math.min(Math.max(middle, 0), frames.length - 1);
      const [before, after] = [frames[Math.floor(at)], frames[Math.ceil(at)]];
      names.forEach((name, joint) => {
        const [from, to] = [before[name], after[name]];
        if (!from || !to) return;
        if (from.length !== dims) throw new Error(`this model needs ${dims}D joints`);
        const position = from.map((value, axis) => value + (to[axis] - value) * (at % 1));
        joints.set(position, (frame * people * names.length + joint) * dims);
      });
    }
    // The graph does the normalising, so any unit and any place in the room will do.
    const feed = {
      joints: new ort.Tensor(joints, [1, count, people, names.length, dims]),
      duration_s: new ort.Tensor(Float32Array.of(frames.length / fps), [1]),
    };
    const output = await this.session.run(feed, ["scores", "familiarity"]);
    const [score, [familiarity]] = [Math.max(...output.scores.data), output.familiarity.data];
    const best = class_names[output.scores.data.indexOf(score)];
    return { label: familiarity >= threshold ? best : null, score, familiarity };
  }
}

// onnxruntime-web does not give a model's metadata, so it is read from the file. That is a Protocol
// Buffers message whose field 14 holds each entry, with the key in field 1 and the value in field 2.
function readInfo(bytes) {
  const text = (part) => new TextDecoder().decode(part);
  for (const [number, part] of fieldsOf(bytes)) {
    const entry = number === 14 && new Map(fieldsOf(part));
    if (entry && text(entry.get(1)) === "skelrec") return JSON.parse(text(entry.get(2)));
  }
  throw new Error("this is not a skelrec model");
}

// Yields the number and the bytes of each field that has a length, and skips the integer fields.
function* fieldsOf(bytes) {
  let at = 0;
  const integer = () => {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = bytes[at++] ?? 0;
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  };
  while (at < bytes.length) {
    const [tag, length] = [integer(), integer()];
    if ((tag & 7) === 2) yield [tag >> 3, bytes.subarray(at, (at += length))];
  }
}
