// The player of both pages: a stage with play, pause, scrubbing and speed.

const FOLLOW_BEYOND = 3; // body lengths from the scene's middle, past which people get too small
const LONG_STEP_S = 5;

class Player {
  // onPoses(poses, time) runs before each drawing, and may give the poses captions.
  constructor(root, figure, onPoses = () => {}) {
    root.prepend(byId("player-parts").content.cloneNode(true));
    const part = (selector) => root.querySelector(selector);
    Object.assign(this, {
      figure,
      onPoses,
      stage: new Stage(part("canvas"), figure),
      button: part(".play"),
      scrubber: part(".scrubber"),
      clock: part(".clock"),
      speed: part(".speed"),
      follow: part(".follow input"),
    });
    part(".hint").hidden = figure.dims === 2;
    part(".left").hidden = part(".right").hidden = !figure.sides.some(Boolean);
    this.button.onclick = () => this.setPlaying(!this.playing);
    this.scrubber.oninput = () => this.pauseAt(this.scrubber.valueAsNumber);
    this.follow.onchange = () => this.seek(this.time);
    onKeys({
      " ": () => this.setPlaying(!this.playing),
      ArrowLeft: (event) => this.step(-1, event.shiftKey),
      ArrowRight: (event) => this.step(1, event.shiftKey),
    });
  }

  load(packed) {
    this.motion = new Motion(packed, this.figure);
    this.scrubber.max = this.motion.duration;
    this.follow.checked = Math.max(...this.motion.reach) > FOLLOW_BEYOND * this.motion.bodySize;
    this.seek(0);
    this.setPlaying(!matchMedia("(prefers-reduced-motion: reduce)").matches);
  }

  seek(time) {
    this.time = clamp(time, 0, this.motion.duration);
    this.scrubber.value = this.time;
    this.clock.textContent = `${clock(this.time)} / ${clock(this.motion.duration)}`;
    const poses = this.motion.posesAt(this.time);
    this.onPoses(poses, this.time);
    this.stage.show(this.motion, poses, this.follow.checked);
  }

  pauseAt(time) {
    this.setPlaying(false);
    this.seek(time);
  }

  step(direction, far) {
    const { times } = this.motion;
    const next = times[clamp(indexAt(times, this.time) + direction, 0, times.length - 1)];
    this.pauseAt(far ? this.time + LONG_STEP_S * direction : next);
  }

  // On a narrow screen the lists lie above or below the stage, which may then be out of sight.
  reveal() {
    this.stage.canvas.scrollIntoView({ block: "nearest" });
  }

  setPlaying(playing) {
    this.playing = playing;
    this.button.ariaLabel = playing ? "Pause" : "Play";
    cancelAnimationFrame(this.request);
    let before;
    const advance = (now) => {
      // A hidden tab gets no frames; it carries on from where it was.
      const elapsed = Math.min(now - (before ?? now), 250) / 1000;
      before = now;
      this.seek((this.time + elapsed * this.speed.value) % this.motion.duration);
      this.request = requestAnimationFrame(advance);
    };
    if (playing) this.request = requestAnimationFrame(advance);
  }
}
