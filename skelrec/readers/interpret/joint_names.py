"""From the joint names of any tool or rig to anatomical ones.

A name alone can mislead. A rig names a joint after the bone that starts there, so its LeftShoulder
is the collarbone, its LeftArm the shoulder and its LeftHand the wrist. Names are therefore
resolved as a set: each anatomical joint takes the first of its spellings that is still free.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from skelrec.base.text import squashed
from skelrec.layouts.anatomy import TORSO

_MIDLINE = {
    "pelvis": "pelvis hips hip spinebase hipcenter hipcentre centerhip midhip hipmid "
    "centerofhips basespine root waist",
    "spine": "spinemid midspine spinenavel spinenaval navalspine spine torso abdomen spine1 "
    "spine01 abdomenlower lowerback",
    "chest": "spinechest chestspine",
    "thorax": "spineshoulder shoulderspine thorax",
    "neck": "neck shouldercenter shouldercentre centershoulder midshoulder neckbase neck1 neck01 "
    "neck0 necklower lowerneck necktwist01 upperneck",
    "head": "head head1",
    "head_top": "headtop tophead",
    "nose": "nose",
}
_UPPER_ARM = "upperarm uparm uarm armupper humerus upperarm1 upperarm01 shldrbend bicep"
_FOREARM = "elbow forearm farm lowerarm lowarm armlower radius lowerarm1 lowerarm01 forearmbend"
_THIGH = "upleg upperleg legupper thigh femur upperleg1 upperleg01 thighbend"
_SHIN = "knee lowerleg lowleg leglower shin calf tibia shank lowerleg1 lowerleg01"
_SIDED = {
    "elbow": _FOREARM,
    "shoulder": f"{_UPPER_ARM} arm shoulder shldr sho",
    "collar": "collar clavicle clav collarbone shoulder",
    "wrist": "wrist hand wri",
    "hand": "hand",
    "hand_tip": "handtip tiphand",
    "thumb": "thumb thumb2",
    "index": "index index1",
    "pinky": "pinky pinky1",
    "knee": f"{_SHIN} leg",
    "hip": f"{_THIGH} leg hip",
    "ankle": "ankle foot ank",
    "foot": "foot footindex bigtoe toebase toe toes ball toe0 forefoot",
    "small_toe": "smalltoe",
    "heel": "heel",
    "eye": "eye",
    "eye_inner": "eyeinner innereye",
    "eye_outer": "eyeouter outereye",
    "ear": "ear",
    "mouth": "mouth",
}
# Skin markers on a thigh or a forearm sit in the middle of the bone, so they stand for no joint.
_PELVIS_MARKERS = "asis asi ias fwt waistfront"
_MIDLINE_MARKERS = {
    **_MIDLINE,
    "neck": "neck c7 cv7 spinetop backtop",
    "head": "head fronthead headfront forehead fhead sgl",
}
_SIDED_MARKERS = {
    "shoulder": "sjc shoulder sho acromion acromium acr ac cae sae shouldertop fsh",
    "elbow": "ejc elbow elbowlat elbowout lelbow lel lee hle",
    "wrist": "wjc wrist wristlat wristout lwrist wra wri wr owr lw faradius rsp",
    "hand": "hand handout fin finger",
    "hip": f"hjc hip trochanter greatertrochanter gtr gtro ftc {_PELVIS_MARKERS} psis psi",
    "knee": "kjc knee kneelat kneeout lfc fle lek",
    "ankle": "ajc ankle ank anklelat ankleout malleoluslat lmal fal lm",
    "foot": "toe toetip bigtoe toein mt2 fm2 mt1 fm1",
    "small_toe": "smalltoe mt5 fm5 toelat toeout",
    "heel": "heel heelback hee hel cal calc fcc",
    "ear": "ear fhd",
}
_ABBREVIATED = {"elb": "elbow", "kne": "knee"}
_MIDLINE_WORDS = frozenset(" ".join([*_MIDLINE.values(), *_MIDLINE_MARKERS.values()]).split())
_SIDED_WORDS = frozenset(
    " ".join([*_SIDED.values(), *_SIDED_MARKERS.values(), *_ABBREVIATED]).split()
)
_SIDES = {"l": "left_", "r": "right_"}
_LANDMARK = re.compile("head|neck|nose|hips|pelvis|spine|left|right")
_MARKER = re.compile("[lr](?:sho|elb|wr|asi|kne|ank)")
_LATERAL = re.compile("lat(?:eral)?")
_FILLER = re.compile(
    "(joint|jnt|bone|landmark|marker|study|bind|position|pos|2d|3d|camera|world|global|pixel|px"
    "|norm(alized)?)+$"
)


def anatomical_names(names: Sequence[str]) -> tuple[str | None, ...]:
    """Return the anatomical name of each joint; None for one that skelrec has no use for."""
    return _resolve(tuple(names))


@lru_cache(maxsize=64)
def _resolve(names: tuple[str, ...]) -> tuple[str | None, ...]:
    bare = [squashed(re.split(r"[:|]", name.strip(":| "))[-1]) for name in names]
    spelled = max((_spellings(bare, prefix) for prefix in _prefixes(bare)), key=len)
    # Some tools number their joints as well: "11_left_shoulder", "LeftArm_09".
    unnumbered = [re.sub("[0-9]+", "", name) for name in bare]
    if len(spelled) < len(TORSO):
        choices = (_spellings(unnumbered, prefix) for prefix in _prefixes(unnumbered))
        spelled = max(spelled, *choices, key=len)
    found: list[str | None] = [None] * len(names)
    words = {word for _, word in spelled}
    has_thigh_marker = words >= {"thigh", "knee"} and words & {"hip", "shank"}
    is_markers = has_thigh_marker or words & set(_PELVIS_MARKERS.split())
    midline, sided = (_MIDLINE_MARKERS, _SIDED_MARKERS) if is_markers else (_MIDLINE, _SIDED)
    for side, table in (("", midline), ("left_", sided), ("right_", sided)):
        for joint, spellings in table.items():
            word = next((word for word in spellings.split() if (side, word) in spelled), None)
            if word is not None:
                found[spelled.pop((side, word))] = side + joint
    return tuple(found)


def _prefixes(names: Sequence[str]) -> list[str]:
    """Return what may stand before every name, such as "bip01" or "mixamorig"."""

    def before(word: re.Pattern[str]) -> list[tuple[str, int]]:
        hits = filter(None, map(word.search, names))
        return Counter(hit.string[: hit.start()] for hit in hits).most_common(3)

    common = [prefix for prefix, _ in before(_LANDMARK)]
    # A subject's name stands before many markers, unlike the "rmedia" in "rmedialknee".
    subjects = [prefix for prefix, count in before(_MARKER) if count > 4]
    # Some rigs mark the midline with a letter, where the limbs have l or r.
    return list(dict.fromkeys(["", *common, *subjects, *(prefix[:-1] for prefix in common)]))


def _spellings(names: Sequence[str], prefix: str) -> dict[tuple[str, str], int]:
    """Return the position of each (side, word) among the names."""
    spelled: dict[tuple[str, str], int] = {}
    for position, name in enumerate(names):
        bare = _FILLER.sub("", name.removeprefix(prefix)[:80])
        # "Head_px" is a position, beside the orientation "Head_qx".
        if key := _side_and_word(bare) or _side_and_word(bare.removesuffix("p")):
            spelled.setdefault(key, position)
    return spelled


def _side_and_word(name: str) -> tuple[str, str] | None:
    if name in _MIDLINE_WORDS:
        return "", name
    readings = [(side[0], name.replace(side, "", 1)) for side in ("left", "right") if side in name]
    readings += [(name[:1], name[1:]), (name[-1:], name[:-1])]
    readings += [(name[5:6], name[:5] + name[6:])] * name.startswith("waist")  # as in WaistLFront
    for letter, word in readings:
        word = _LATERAL.sub("", word) + "lat" if "lat" in word else word
        if letter in _SIDES and word in _SIDED_WORDS:
            return _SIDES[letter], _ABBREVIATED.get(word, word)
        if letter in ("c", "m") and word in _MIDLINE_WORDS:
            return "", word
    return None
