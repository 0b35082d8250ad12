import pytest

from skelrec.errors import UsageError
from skelrec_pretrain.config import AsymmetricConfig, Schedule, TopomaskConfig
from skelrec_pretrain.overrides import overridden, parse_assignments
from skelrec_pretrain.training.loop import learning_rate


def test_values_take_their_settings_types():
    texts = ["views=[Joint, bone]", "compile=True", "learning_rate=1e-2", "key_augmentations="]
    assert overridden(AsymmetricConfig(), parse_assignments(texts)) == AsymmetricConfig(
        views=("joint", "bone"), compile=True, learning_rate=0.01, key_augmentations=()
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("temprature=1", "the nearest is 'temperature'"),
        ("alpha", "KEY=VALUE"),
        ("alpha=2", "alpha must be between 0 and 1"),
        ("alpha=nan", "alpha must be between 0 and 1"),
        ("epochs=1.5", "epochs must be a whole number"),
        ("masking=parts", "one of motion_topology, random, motion"),
        ("frames=50", "a multiple of mask_segments"),
    ],
)
def test_a_wrong_setting_is_explained(text, message):
    with pytest.raises(UsageError, match=message):
        overridden(TopomaskConfig(), parse_assignments([text]))


@pytest.mark.parametrize(
    ("config", "epoch", "rate"), [(AsymmetricConfig(), 251, 0.1), (TopomaskConfig(), 350, 0.02)]
)
def test_the_papers_rates_drop_at_their_epochs(config, epoch, rate):
    first_step = (epoch - 1) * 7
    assert learning_rate(config, 0, 7) == learning_rate(config, first_step - 1, 7) == rate
    assert learning_rate(config, first_step, 7) == pytest.approx(rate / 10)


def test_the_cosine_rate_warms_up_and_ends_near_zero():
    schedule = Schedule(epochs=10, learning_rate=1, decay="cosine", warmup_share=0.1)
    rates = [learning_rate(schedule, step, 10) for step in (0, 50, 99)]
    assert rates == pytest.approx([0.1, 0.5, 0], abs=1e-3)
