"""Every setting of a run. The defaults are the papers' values; each name is a `--set` key."""

from dataclasses import dataclass
from typing import Literal

from skelrec.errors import UsageError

Method = Literal["asymmetric", "topomask"]
Preset = Literal["paper", "small"]
View = Literal["joint", "motion", "bone"]
Normalisation = Literal["body", "per_frame", "upright"]
Augmentation = Literal["crop", "shear", "rotate", "noise", "blur", "joint_mask", "channel_mask"]


def require_range(settings: object, names: str, low: float, high: float = 1e9) -> None:
    """Refuse any of the space-separated settings that lies outside [low, high]."""
    for name in names.split():
        value = getattr(settings, name)
        if not all(low <= item <= high for item in (value if type(value) is tuple else [value])):
            raise UsageError(f"{name} must be between {low:g} and {high:g}, not {value}")


@dataclass(frozen=True)
class Schedule:
    """How the training loop optimises an objective."""

    epochs: int = 300
    batch_size: int = 128  # the total over all processes
    optimiser: Literal["sgd", "adamw"] = "sgd"
    learning_rate: float = 0.1
    weight_decay: float = 1e-4
    decay: Literal["steps", "cosine"] = "steps"
    decay_epochs: tuple[int, ...] = (250,)  # the rate drops tenfold after each of these
    warmup_share: float = 0.0
    mixed_precision: bool = True  # on CUDA; and for a wide GRU, on a CPU with bfloat16
    seed: int = 0

    def __post_init__(self) -> None:
        require_range(self, "epochs learning_rate weight_decay decay_epochs seed", 0)
        require_range(self, "batch_size", 2)
        require_range(self, "warmup_share", 0, 1)


@dataclass(frozen=True)
class Restyling(Schedule):
    """Augmentations that make a clip look like another person's, which the papers do not use.

    In a set of few people, build and pace would otherwise tell clips apart too easily.
    """

    posture: float = 0.0  # the deviation of a fixed offset for each joint
    drift: float = 0.0  # the deviation of a noise for each joint, before it is smoothed in time
    swing: float = 0.0  # movements grow or shrink by up to this share
    stretch: float = 0.0  # each axis is scaled by up to this share either way
    turn_degrees: float = 0.0  # either way about y
    warp: float = 0.0  # the middle of a clip moves by up to this share of its length

    def __post_init__(self) -> None:
        super().__post_init__()
        require_range(self, "posture drift turn_degrees", 0)
        require_range(self, "swing stretch warp", 0, 0.5)


@dataclass(frozen=True)
class Config(Restyling):
    """What both methods share: the input, the encoder and MoCo."""

    normalisation: Normalisation = "per_frame"
    frames: int = 50
    views: tuple[View, ...] = ("joint", "motion", "bone")
    longest_clip_s: float = 12.0  # a longer recording is sampled in windows
    window_s: float = 3.0

    encoder: Literal["stgcn", "gru", "tcn"] = "stgcn"
    width: int = 256  # of the feature that the encoder returns
    stgcn_widths: tuple[int, ...] = (16, 16, 16, 16, 32, 32, 32, 64, 64)  # all blocks but the last
    stgcn_kernel: int = 9
    stgcn_dropout: float = 0.5
    gru_layers: int = 3

    projection_size: int = 128
    head_norm: bool = False  # batch norm in the head, which a run of few steps needs
    queue_size: int = 32768
    key_momentum: float = 0.999
    temperature: float = 0.07
    norm_groups: int = 1  # batch norm sees this many parts of each process's batch separately

    shear: float = 0.5
    rotate_degrees: float = 30.0
    noise: float = 0.05
    blur_normalised: bool = True

    keep_every: int = 50  # epochs between the encoders kept for `probe --epoch`
    compile: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        require_range(self, "frames", 8, 1024)
        require_range(self, "width stgcn_widths projection_size", 2, 8192)
        require_range(self, "stgcn_kernel gru_layers norm_groups", 1, 64)
        require_range(self, "queue_size keep_every", 1)
        require_range(self, "key_momentum", 0, 1)
        require_range(self, "stgcn_dropout", 0, 0.99)
        require_range(self, "shear rotate_degrees noise", 0)
        require_range(self, "temperature", 1e-3)
        require_range(self, "window_s", 0.1, self.longest_clip_s)
        if not self.views or len(set(self.views)) < len(self.views):
            raise UsageError("views must name at least one view, and none twice")
        if self.stgcn_kernel % 2 == 0 or self.width % 2:
            raise UsageError("stgcn_kernel must be odd and width must be even")


@dataclass(frozen=True)
class AsymmetricConfig(Config):
    """Paper 1: Zhou et al., Sensors 2022."""

    query_augmentations: tuple[Augmentation, ...] = (
        "crop",
        "shear",
        "rotate",
        "noise",
        "blur",
        "joint_mask",
        "channel_mask",
    )
    key_augmentations: tuple[Augmentation, ...] = ("crop", "shear")
    mining_after: int = 150  # epochs
    mining_form: Literal["code", "printed"] = "code"


@dataclass(frozen=True)
class TopomaskConfig(Config):
    """Paper 2: Hui et al., Scientific Reports 2026."""

    epochs: int = 429
    learning_rate: float = 0.02
    decay_epochs: tuple[int, ...] = (349,)
    normalisation: Normalisation = "upright"
    frames: int = 64
    views: tuple[View, ...] = ("joint",)
    encoder: Literal["stgcn", "gru", "tcn"] = "gru"
    width: int = 1024
    queue_size: int = 16384
    noise: float = 0.01

    source_frames: int = 300  # a clip's length before it is cropped and resized to `frames`
    crop_share: float = 0.1  # the least of a clip that a crop keeps...
    crop_floor: int = 64  # ...but never fewer of its recorded frames than this
    local_shear: float = 1.0
    jitter_chance: float = 0.5  # the other clips are sheared
    base_augmentation: Literal["local", "extreme"] = "local"
    mixing: bool = True
    extreme: bool = True
    extreme_extras: tuple[Literal["channel_mask", "blur"], ...] = ()
    flip_chance: float = 0.5
    reverse_chance: float = 0.5

    masking: Literal["motion_topology", "random", "motion"] = "motion_topology"
    mask_ratio: float = 0.4
    mask_segments: int = 8
    alpha: float = 0.6
    decoder_width: int = 512
    decoder_layers: int = 2

    dropping: Literal["trajectory", "attention", "dropout", "none"] = "trajectory"
    keep: float = 0.7

    contrast_weight: float = 1.0
    divergence_weight: float = 0.3
    reconstruction_weight: float = 30.0

    def __post_init__(self) -> None:
        super().__post_init__()
        require_range(self, "crop_share alpha mask_ratio flip_chance reverse_chance", 0, 1)
        require_range(self, "jitter_chance", 0, 1)
        require_range(self, "keep", 0.1, 1)
        require_range(self, "source_frames", self.frames, 4096)
        require_range(self, "mask_segments decoder_width decoder_layers crop_floor", 1, 8192)
        require_range(self, "contrast_weight divergence_weight reconstruction_weight", 0)
        require_range(self, "local_shear", 0)
        if self.views != ("joint",):
            raise UsageError("topomask learns from the joint view only")
        if self.frames % self.mask_segments:
            raise UsageError("frames must be a multiple of mask_segments")


@dataclass(frozen=True)
class ProbeConfig(Restyling):
    """How `probe` trains a classifier on an encoder."""

    epochs: int = 100
    weight_decay: float = 0.0
    solver: Literal["exact", "sgd"] = "sgd"  # linear protocol only
    crop_share: float = 1.0  # the least of a training clip that a crop keeps
    crop_floor: int = 64
    shear: float = 0.0
    hidden_size: int = 0  # of the fine-tuned classifier; 0 makes it linear
    label_smoothing: float = 0.0
    settle_norms: bool = False  # after fine-tuning, measure batch norm's statistics afresh
    # After fine-tuning, move the encoder this share of the way back to its pretrained weights
    # (WiSE-FT), which keeps what a small set cannot teach, and solve the head exactly.
    blend_back: float = 0.0
    neighbours: int = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        require_range(self, "crop_share label_smoothing blend_back", 0, 1)
        require_range(self, "shear hidden_size", 0, 8192)
        require_range(self, "neighbours crop_floor", 1)

    @property
    def augments(self) -> bool:
        restyling = self.posture, self.drift, self.swing, self.stretch, self.turn_degrees, self.warp
        return self.crop_share < 1 or self.shear > 0 or any(restyling)


CONFIGS: dict[Method, type[Config]] = {"asymmetric": AsymmetricConfig, "topomask": TopomaskConfig}
