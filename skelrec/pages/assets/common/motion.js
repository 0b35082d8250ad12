// Unpacks what motion.py wrote. Points come out as [right, up, towards the viewer] for a viewer
// at the camera, about the middle of the scene.

const MISSING = -32768;
const LONGEST_HOLD_S = 1; // a longer wait for the next frame is a gap in the recording

function unpack(text, Type) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = letters.charCodeAt(index);
  return new Type(bytes.buffer);
}

class Motion {
  constructor(packed, figure) {
    this.dims = figure.dims;
    this.jointCount = figure.sides.length;
    this.bodySize = packed.body_size;
    this.reach = [packed.reach[0], packed.reach[1], packed.reach[2] ?? 0];
    this.times = unpack(packed.time_s, Float64Array);
    this.duration = packed.duration_s;
    this.longestHold = Math.max(LONGEST_HOLD_S, 2 * packed.frame_s * packed.stride);
    this.starts = unpack(packed.starts, Int32Array);
    this.people = unpack(packed.people, Int32Array);
    this.points = unpack(packed.points, Int16Array);
    this.doubtful = unpack(packed.doubtful, Uint8Array);
  }

  // Each pose is { person, joints }, and each joint { at, doubtful } or null where missing.
  posesAt(time) {
    const frame = indexAt(this.times, time);
    if (time - this.times[frame] > this.longestHold) return [];
    const poses = [];
    for (let pose = this.starts[frame]; pose < this.starts[frame + 1]; pose++) {
      const first = pose * this.jointCount;
      const person = this.people[pose]; // -1 for a pose that the tracker gave to nobody
      const joints = Array.from({ length: this.jointCount }, (_, joint) => this.joint(first + joint, person < 0));
      poses.push({ person, joints });
    }
    return poses;
  }

  joint(index, ignored) {
    const [x, y, z] = this.points.subarray(index * this.dims, (index + 1) * this.dims);
    if (x === MISSING) return null;
    return {
      at: this.dims === 3 ? [-x, y, -z] : [x, -y, 0],
      doubtful: ignored || Boolean((this.doubtful[index >> 3] >> (index & 7)) & 1),
    };
  }
}
