// Draws poses. The view turns about the vertical and looks down a little; it never rolls, so up
// on the screen is up in the recording.

const FAINT = 0.22;
const MARGIN = 34;
const KEY_TURN = 0.15; // radians

function meanOf(joints) {
  if (!joints.length || joints.includes(null)) return null;
  const mean = (axis) => joints.reduce((sum, joint) => sum + joint.at[axis], 0) / joints.length;
  return { at: [0, 1, 2].map(mean), doubtful: joints.some((joint) => joint.doubtful) };
}

class Stage {
  constructor(canvas, figure) {
    const solid = figure.dims === 3;
    Object.assign(this, { canvas, figure, solid, yaw: solid ? 0.4 : 0, pitch: solid ? 0.22 : 0 });
    this.repaint = painter(canvas, (...surface) => this.motion && this.paint(...surface));
    if (!solid) return;
    canvas.classList.add("turnable");
    canvas.tabIndex = 0;
    canvas.ariaLabel += ". The arrow keys turn the scene.";
    let last;
    onDrag(canvas, {
      press: (event) => (last = event),
      move: (event) => {
        this.turn((event.clientX - last.clientX) / 120, (event.clientY - last.clientY) / 120);
        last = event;
      },
    });
    onArrows(canvas, ([right, down]) => this.turn(right * KEY_TURN, down * KEY_TURN));
  }

  turn(yaw, pitch) {
    this.yaw += yaw;
    this.pitch = clamp(this.pitch + pitch, -0.3, 1.4);
    this.repaint();
  }

  // A pose may have a `caption`. With `follow`, the view frames these poses and not the scene.
  show(motion, poses, follow) {
    Object.assign(this, { motion, poses, follow });
    this.repaint();
  }

  framing() {
    const { bodySize, reach } = this.motion;
    const joints = this.poses.flatMap((pose) => pose.joints.filter((one) => one && !one.doubtful));
    if (!this.follow || !joints.length) {
      const least = [0.45, 0.3, this.solid ? 0.45 : 0];
      return [[0, 0, 0], reach.map((value, axis) => Math.max(value, least[axis] * bodySize))];
    }
    const centre = meanOf(joints).at;
    const along = (axis) => joints.map((joint) => Math.abs(joint.at[axis] - centre[axis]));
    return [centre, [0, 1, 2].map((axis) => Math.max(0.75 * bodySize, ...along(axis)))];
  }

  paint(context, width, height) {
    const [centre, reach] = this.framing();
    const [cosYaw, sinYaw] = [Math.cos(this.yaw), Math.sin(this.yaw)];
    const [cosPitch, sinPitch] = [Math.cos(this.pitch), Math.sin(this.pitch)];
    const across = this.solid ? Math.hypot(reach[0], reach[2]) : reach[0];
    const upright = reach[1] * cosPitch + 0.6 * across * Math.abs(sinPitch);
    const scale = Math.min((0.47 * width) / across, (height / 2 - MARGIN) / upright);
    const project = (point) => {
      const [x, y, z] = point.map((value, axis) => value - centre[axis]);
      const near = z * cosYaw - x * sinYaw;
      return [
        width / 2 + scale * (x * cosYaw + z * sinYaw),
        height / 2 + 8 - scale * (y * cosPitch - near * sinPitch),
        near * cosPitch + y * sinPitch,
      ];
    };
    const colours = Object.fromEntries(
      ["ink", "muted", "left", "right"].map((name) => [name, themeColour(name)]),
    );
    if (this.solid) this.paintFloor(context, project, centre, across, colours);
    const depth = (pose) => project(meanOf(pose.joints.filter(Boolean)).at)[2];
    for (const pose of [...this.poses].sort((one, other) => depth(one) - depth(other))) {
      this.paintPose(context, project, pose, scale * this.motion.bodySize, colours);
    }
    context.globalAlpha = 1;
    if (!this.poses.length) {
      Object.assign(context, { fillStyle: colours.muted, textAlign: "center" });
      context.fillText("nobody is seen", width / 2, height / 2);
    }
  }

  // A grid under the lowest joints, which fades away from the middle of the view.
  paintFloor(context, project, centre, across, colours) {
    const level = -this.motion.reach[1];
    const step = Math.max(this.motion.bodySize / 5, across / 8);
    const radius = 1.7 * across;
    const count = Math.ceil(radius / step);
    const [firstX, firstZ] = [0, 2].map((axis) => (Math.round(centre[axis] / step) - count) * step);
    Object.assign(context, { strokeStyle: colours.muted, lineWidth: 1, lineCap: "butt" });
    for (let row = 0; row <= 2 * count; row++) {
      for (let column = 0; column <= 2 * count; column++) {
        const [x, z] = [firstX + column * step, firstZ + row * step];
        for (const [dx, dz] of [[step, 0], [0, step]]) {
          const away = Math.hypot(x + dx / 2 - centre[0], z + dz / 2 - centre[2]) / radius;
          if (away >= 1) continue;
          context.globalAlpha = 0.45 * (1 - away);
          strokeLine(context, project([x, level, z]), project([x + dx, level, z + dz]));
        }
      }
    }
    context.lineCap = "round";
  }

  paintPose(context, project, { joints, caption }, size, colours) {
    const { bones, head, sides, torso } = this.figure;
    const place = (group) => meanOf(group.map((joint) => joints[joint]));
    const thickness = clamp(size / 60, 1.5, 7);

    if (place(torso)) {
      context.beginPath();
      for (const joint of torso) context.lineTo(...project(joints[joint].at).slice(0, 2));
      Object.assign(context, { globalAlpha: 0.12, fillStyle: colours.muted });
      context.fill();
    }
    const lines = bones
      .map(([from, to]) => ({ ends: [place(from), place(to)], side: sides[from[0]] }))
      .filter(({ ends }) => !ends.includes(null))
      .map((line) => ({ ...line, points: line.ends.map((end) => project(end.at)) }));
    const depth = ({ points }) => points[0][2] + points[1][2];
    for (const { ends, points, side } of lines.sort((one, other) => depth(one) - depth(other))) {
      const length = Math.hypot(...ends[0].at.map((value, axis) => value - ends[1].at[axis]));
      context.globalAlpha = ends.some((end) => end.doubtful) ? FAINT : 1;
      context.strokeStyle = colours[side || "muted"];
      context.lineWidth = length < this.motion.bodySize / 25 ? thickness / 2 : thickness;
      strokeLine(context, ...points);
    }
    const face = place(head);
    if (face) {
      circle(context, project(face.at), size / 17);
      Object.assign(context, { globalAlpha: face.doubtful ? FAINT : 1, fillStyle: colours.muted });
      context.fill();
    }
    joints.forEach((joint, index) => {
      if (!joint) return;
      context.globalAlpha = joint.doubtful ? FAINT : 1;
      context.fillStyle = colours[sides[index] || "muted"];
      circle(context, project(joint.at), thickness * (joints.length > 40 ? 0.3 : 0.72));
      context.fill();
    });
    if (caption) {
      const seen = joints.filter((joint) => joint && !joint.doubtful);
      const top = Math.min(...seen.map((joint) => project(joint.at)[1]));
      const middle = project((face ?? meanOf(joints.filter(Boolean))).at)[0];
      Object.assign(context, { globalAlpha: 1, fillStyle: colours.ink, textAlign: "center" });
      context.font = `600 ${FONT.replace("12px", "13px")}`;
      context.fillText(shortened(context, caption, 240), middle, Math.max(16, top - size / 17 - 10));
    }
  }
}
