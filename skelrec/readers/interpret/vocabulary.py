"""What files call things. Each list holds squashed spellings, the best first."""

import math
import re
from collections.abc import Container, Mapping
from dataclasses import replace

from skelrec.base.text import squashed
from skelrec.layouts import LAYOUTS
from skelrec.readers.options import ReadOptions

MIN_JOINTS = 4  # fewer points are a box or a centre, not a person
MAX_COLUMNS = 5  # x, y, z, visibility, presence


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


JOINTS = _words(
    "joints keypoints posekeypoints2d posekeypoints jointpositions poselandmarks landmarks "
    "poseworldlandmarks worldlandmarks keypoint keypoints2d keypoints3d kpts kps "
    "joints3d joints2d pose2d pose3d pose skeleton positions points xy xyn landmark"
)
PEOPLE = _words(
    "people instances bodies persons poses detections humans skeletons predictions bodylist results"
)
FRAMES = _words("frames instanceinfo data annotations sequence framedata records samples")
JOINT_NAMES = _words("jointnames keypointnames landmarknames keypointid2name")
JOINT_SCORES = _words(
    "keypointscores keypointscore keypointconfidence keypointsconf keypointconf confidences "
    "confidencelevels jointconfidences scores confidence conf visibility visible"
)
POINT_SCORE = _words(
    "visibility confidence score conf trackingstate state confidencelevel likelihood probability "
    "prob visible vis tracked status v c s p"
)
PERSON = _words(
    "trackid trackingid personid bodyid skeletonid userid playerid subjectid poseid objectid "
    "person personindex personidx body bodyindex track user player id idx"
)
PERSON_TAG = re.compile(r"(?:person|body|player|skeleton|user|subject|p)([0-9]{1,3})")
JOINT = _words(
    "jointname landmarkname keypointname pointname bodypart jointtype joint landmark keypoint "
    "part bone marker name jointid jointindex jointidx jointnumber landmarkid landmarkindex "
    "landmarkidx landmarknumber keypointid keypointindex keypointidx kpid kp lmid lm pointid "
    "point id index idx"
)
STATES = {"nottracked": 0, "none": 0, "inferred": 1, "low": 1, "tracked": 2, "medium": 2, "high": 3}
FRAME = _words(
    "frame frameid frameindex frameidx framenumber framenum frameno framenr framecount frames "
    "imageid imagename image imgname framename imagepath filename file"
)
TIME_UNITS = {
    "s": 1.0, "sec": 1.0, "secs": 1.0, "seconds": 1.0,
    "ms": 1e-3, "msec": 1e-3, "millis": 1e-3, "milliseconds": 1e-3,
    "us": 1e-6, "μs": 1e-6, "usec": 1e-6, "microseconds": 1e-6,
    "ns": 1e-9, "nsec": 1e-9, "nanoseconds": 1e-9,
}  # fmt: skip
TIME_STEMS = _words(
    "time timestamp t ts timestamps times frametime relativetime elapsedtime elapsed videotime "
    "devicetimestamp unixtime timespan datetime"
)
TIME = (
    *(stem + unit for stem in TIME_STEMS for unit in (*TIME_UNITS, "")),
    *("seconds", "sec", "secs", "milliseconds", "ms"),
)
FPS = _words("fps framerate videofps framespersecond")
LABEL = _words(
    "label groundtruth action activity gesture exercise labelname classname actionname "
    "activityname gesturename actionlabel activitylabel gesturelabel classlabel truelabel "
    "class labels annotation behaviour behavior movement category target gt "
    "actionid activityid gestureid labelid"
)
_NO_ACTION = _words(
    "idle none null nan na nothing background noaction noactivity nogesture nolabel "
    "unlabelled unlabeled unknown"
)
SUMMARIES = _words("total sum mean average")


def names_an_action(label: str) -> bool:
    return label not in ("", "-", "--", "?", "-1") and squashed(label) not in _NO_ACTION


def first_key(fields: Container[str], keys: tuple[str, ...]) -> str | None:
    return next((key for key in keys if key in fields), None)


def lookup[Value](fields: Mapping[str, Value], keys: tuple[str, ...]) -> Value | None:
    return next((fields[key] for key in keys if key in fields), None)


def positive_number(value: object) -> float | None:
    """Return a file's value as a number above 0, if it is one."""
    try:
        number = float(str(value))
    except ValueError:
        return None
    return number if 0 < number < math.inf else None


def stated_layout(fields: Mapping[str, object]) -> tuple[str, ...]:
    """Return the built-in layout's name that a file gives under "layout", if it does."""
    name = fields.get("layout")
    return (str(name),) if not isinstance(name, list | dict) and str(name) in LAYOUTS else ()


def with_fps(options: ReadOptions, stated: object) -> ReadOptions:
    """Return the options with the file's frame rate, unless the user gave one."""
    return replace(options, fps=options.fps or positive_number(stated))
