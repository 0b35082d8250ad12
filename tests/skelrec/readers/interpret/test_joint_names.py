import pytest

from skelrec.readers.interpret.joint_names import anatomical_names

LIMB = ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")
# Per rig: its midline, then one side with stars on the shoulder, elbow, wrist, hip, knee and ankle.
RIGS = {
    "kinect": (
        "SpineBase SpineMid Neck Head SpineShoulder",
        "*Shoulder{Side} *Elbow{Side} *Wrist{Side} Hand{Side} *Hip{Side} *Knee{Side} *Ankle{Side} "
        "Foot{Side}",
    ),
    "openni": (
        "head neck torso",
        "*{side}_shoulder *{side}_elbow *{side}_hand *{side}_hip *{side}_knee *{side}_foot",
    ),
    "mixamo": (
        "mixamorig7:Hips mixamorig7:Spine mixamorig7:Neck mixamorig7:Head",
        "mixamorig7:{Side}Shoulder *mixamorig7:{Side}Arm *mixamorig7:{Side}ForeArm "
        "*mixamorig7:{Side}Hand mixamorig7:{Side}HandThumb1 *mixamorig7:{Side}UpLeg "
        "*mixamorig7:{Side}Leg *mixamorig7:{Side}Foot mixamorig7:{Side}ToeBase",
    ),
    "mixamo without the colon": (
        "mixamorig_Hips mixamorig_Spine mixamorig_Neck mixamorig_Head",
        "mixamorig_{Side}Shoulder *mixamorig_{Side}Arm *mixamorig_{Side}ForeArm "
        "*mixamorig_{Side}Hand *mixamorig_{Side}UpLeg *mixamorig_{Side}Leg *mixamorig_{Side}Foot",
    ),
    "cmu": (
        "Hips LowerBack Spine Spine1 Neck Neck1 Head",
        "{Side}Shoulder *{Side}Arm *{Side}ForeArm *{Side}Hand {S}Thumb {S}HipJoint *{Side}UpLeg "
        "*{Side}Leg *{Side}Foot",
    ),
    "bandai": (
        "joint_Root Hips Spine Chest Neck Head",
        "Shoulder_{S} *UpperArm_{S} *LowerArm_{S} *Hand_{S} *UpperLeg_{S} *LowerLeg_{S} *Foot_{S}",
    ),
    "biovision": (
        "Hips Chest Chest2 Neck Head",
        "{Side}Collar *{Side}UpArm *{Side}LowArm *{Side}Hand *{Side}UpLeg *{Side}LowLeg "
        "*{Side}Foot",
    ),
    "xsens": (
        "Hips Chest Chest2 Chest3 Chest4 Neck Head",
        "{Side}Collar *{Side}Shoulder *{Side}Elbow *{Side}Wrist *{Side}Hip *{Side}Knee "
        "*{Side}Ankle {Side}Toe",
    ),
    "poser": (
        "hip abdomen chest neck head",
        "{s}Collar *{s}Shldr *{s}ForeArm *{s}Hand {s}Buttock *{s}Thigh *{s}Shin *{s}Foot",
    ),
    "unreal": (
        "root pelvis spine_01 spine_02 neck_01 head",
        "clavicle_{s} *upperarm_{s} upperarm_twist_01_{s} *lowerarm_{s} *hand_{s} *thigh_{s} "
        "*calf_{s} *foot_{s} ball_{s} ik_foot_{s}",
    ),
    "biped": (
        "Bip01 Bip01_Pelvis Bip01_Spine Bip01_Neck Bip01_Head",
        "Bip01_{S}_Clavicle *Bip01_{S}_UpperArm *Bip01_{S}_Forearm *Bip01_{S}_Hand "
        "*Bip01_{S}_Thigh *Bip01_{S}_Calf *Bip01_{S}_Foot",
    ),
    "rigify": (
        "spine spine.001 spine.002 spine.006",
        "shoulder.{S} *upper_arm.{S} *forearm.{S} *hand.{S} pelvis.{S} *thigh.{S} "
        "*shin.{S} *foot.{S}",
    ),
    "smpl": (
        "m_avg_Pelvis m_avg_Spine1 m_avg_Neck m_avg_Head",
        "m_avg_{S}_Collar *m_avg_{S}_Shoulder *m_avg_{S}_Elbow *m_avg_{S}_Wrist m_avg_{S}_Hand "
        "*m_avg_{S}_Hip *m_avg_{S}_Knee *m_avg_{S}_Ankle m_avg_{S}_Foot",
    ),
    "vroid": (
        "J_Bip_C_Hips J_Bip_C_Spine J_Bip_C_Neck J_Bip_C_Head",
        "J_Bip_{S}_Shoulder *J_Bip_{S}_UpperArm *J_Bip_{S}_LowerArm *J_Bip_{S}_Hand "
        "*J_Bip_{S}_UpperLeg *J_Bip_{S}_LowerLeg *J_Bip_{S}_Foot",
    ),
    "acclaim": (
        "root lowerback upperback thorax lowerneck upperneck head",
        "{s}clavicle *{s}humerus *{s}radius *{s}wrist {s}hand {s}hipjoint *{s}femur "
        "*{s}tibia *{s}foot",
    ),
    "mocopi": (
        "root torso_1 torso_2 neck_1 neck_2 head",
        "{s}_shoulder *{s}_up_arm *{s}_low_arm *{s}_hand *{s}_up_leg *{s}_low_leg *{s}_foot",
    ),
    "rokoko": (
        "Root Hips Spine1 Spine2 Neck Head",
        "{Side}Shoulder *{Side}Arm *{Side}ForeArm *{Side}Hand *{Side}Thigh *{Side}Shin *{Side}Foot",
    ),
    "optitrack": (
        "Anna_Hip Anna_Ab Anna_Chest Anna_Neck Anna_Head",
        "Anna_{S}Shoulder *Anna_{S}UArm *Anna_{S}FArm *Anna_{S}Hand *Anna_{S}Thigh *Anna_{S}Shin "
        "*Anna_{S}Foot",
    ),
    "meta": (
        "body_world b_root b_spine0 b_neck0 b_head",
        "b_{s}_shoulder p_{s}_scap *b_{s}_arm b_{s}_arm_twist *b_{s}_forearm *b_{s}_wrist "
        "*b_{s}_upleg *b_{s}_leg *b_{s}_foot",
    ),
    "character creator": (
        "CC_Base_Hip CC_Base_Pelvis CC_Base_Spine01 CC_Base_NeckTwist01 CC_Base_Head",
        "CC_Base_{S}_Clavicle *CC_Base_{S}_Upperarm *CC_Base_{S}_Forearm *CC_Base_{S}_Hand "
        "*CC_Base_{S}_Thigh *CC_Base_{S}_Calf *CC_Base_{S}_Foot",
    ),
    "makehuman": (
        "root spine05 spine01 neck01 head",
        "clavicle.{S} shoulder01.{S} *upperarm01.{S} upperarm02.{S} *lowerarm01.{S} *wrist.{S} "
        "pelvis.{S} *upperleg01.{S} *lowerleg01.{S} *foot.{S}",
    ),
    "second life": (
        "mPelvis mTorso mChest mNeck mHead",
        "mCollar{Side} *mShoulder{Side} *mElbow{Side} *mWrist{Side} *mHip{Side} *mKnee{Side} "
        "*mAnkle{Side} mFoot{Side}",
    ),
    "numbered": (
        "0_nose",
        "*11_{side}_shoulder *13_{side}_elbow *15_{side}_wrist *23_{side}_hip *25_{side}_knee "
        "*27_{side}_ankle",
    ),
}


@pytest.mark.parametrize("rig", RIGS)
def test_limbs_of_a_rig_are_found(rig):
    midline, half = RIGS[rig]
    names = midline.split()
    for side in ("left", "right"):
        names += half.format(side=side, Side=side.title(), s=side[0], S=side[0].upper()).split()
    found = anatomical_names([name.lstrip("*") for name in names])
    starred = [joint for name, joint in zip(names, found, strict=True) if name.startswith("*")]
    assert starred == [f"{side}_{joint}" for side in ("left", "right") for joint in LIMB]


def test_names_of_other_things_are_no_joints():
    assert not any(anatomical_names(["frame", "label", "bbox", "left", "L23", "shape"]))


@pytest.mark.parametrize(
    ("midline", "side"),
    [
        ("C7 CLAV", "{S}FHD *{S}SHO {S}UPA *{S}ELB {S}FRM *{S}WRA *{S}ASI {S}THI *{S}KNE *{S}ANK"),
        (
            "Top.Head V.Sacral",
            "*{S}.Shoulder {S}.Bicep *{S}.Elbow {S}.Forearm *{S}.Wrist *{S}.ASIS {S}.Thigh "
            "*{S}.Knee {S}.Shank *{S}.Ankle {S}.Toe",
        ),
        ("Head", "*{S}Shoulder *{S}Elbow *{S}Wrist *{S}Hip {S}Thigh *{S}Knee *{S}Ankle"),
        (
            "HeadTop BackLeft BackRight",
            "*{S}ShoulderTop *{S}ElbowOut *{S}WristOut *Waist{S}Front {S}Thigh *{S}KneeOut "
            "{S}Shin *{S}AnkleOut",
        ),
        ("SGL CV7", "*{S}_SAE *{S}_HLE *{S}_RSP {S}_IAS *{S}_FTC *{S}_FLE *{S}_FAL"),
        (
            "Sacrum",
            "*{S}_Acromion *{S}_Lateral_Elbow *{S}_Wrist_Lat *{S}_ASIS {S}_Medial_Knee "
            "*{S}_Knee_Lateral *{S}_Lateral_Malleolus",
        ),
    ],
    ids=["plug-in gait", "helen hayes", "plain", "optitrack", "ior", "words"],
)
def test_a_marker_in_the_middle_of_a_bone_is_no_joint(midline, side):
    marked = [*midline.split(), *side.format(S="L").split(), *side.format(S="R").split()]
    found = anatomical_names([name.lstrip("*") for name in marked])
    starred = [joint for joint, name in zip(found, marked, strict=True) if "*" in name]
    assert starred == [f"{side}_{joint}" for side in ("left", "right") for joint in LIMB]
