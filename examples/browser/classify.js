// node examples/browser/classify.js models/skelrec_models/actions3d.onnx examples/wave.skeleton

import { readFile } from "node:fs/promises";
import { FPS, readSkeleton } from "./kinect.js";
import { Model } from "./skelrec.js";

const [modelPath, clipPath] = process.argv.slice(2);
const model = await Model.load(await readFile(modelPath));
console.log(JSON.stringify(await model.classify(readSkeleton(await readFile(clipPath, "utf8")), FPS)));
