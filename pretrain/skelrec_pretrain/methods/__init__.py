"""The self-supervised objectives. Each keeps its query encoders, by view, in `encoders`."""

from skelrec.layouts import Layout
from skelrec_pretrain.config import AsymmetricConfig, Config, TopomaskConfig
from skelrec_pretrain.methods.asymmetric import Asymmetric
from skelrec_pretrain.methods.topomask import Topomask


def build_objective(config: Config, layout: Layout, people: int) -> Asymmetric | Topomask:
    if isinstance(config, AsymmetricConfig):
        return Asymmetric(config, layout, people)
    assert isinstance(config, TopomaskConfig)
    return Topomask(config, layout, people)
