// Reads a .skeleton file of one person into the frames that Model.classify takes.

export const FPS = 30;
const JOINT_COUNT = 25;
const JOINTS = {
  head: 3,
  left_shoulder: 4, left_elbow: 5, left_wrist: 6,
  right_shoulder: 8, right_elbow: 9, right_wrist: 10,
  left_hip: 12, left_knee: 13, left_ankle: 14,
  right_hip: 16, right_knee: 17, right_ankle: 18,
};

export function readSkeleton(text) {
  // A joint's line has twelve values, of which x, y and z come first.
  const lines = text.split("\n").map((line) => line.trim().split(/\s+/));
  const points = lines.filter((line) => line.length === 12).map((line) => line.slice(0, 3).map(Number));
  if (!points.length || points.length % JOINT_COUNT) throw new Error("this is not a .skeleton file");
  return Array.from({ length: points.length / JOINT_COUNT }, (_, frame) =>
    Object.fromEntries(Object.entries(JOINTS).map(([name, joint]) => [name, points[frame * JOINT_COUNT + joint]])),
  );
}
