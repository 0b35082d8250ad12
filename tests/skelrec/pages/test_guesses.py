import numpy as np
from onnx import TensorProto, helper, numpy_helper

from skelrec import Recognizer
from skelrec.fitting.solver import Head, Known
from skelrec.layouts import LAYOUTS
from skelrec.model.info import ModelInfo
from skelrec.model.writer import write_model
from skelrec.motion.cleaning import Track
from skelrec.pages.guesses import guesses_along


def write_company_model(path):
    """Write a two-person model whose embedding is the share of each place that is empty."""
    info = ModelInfo(LAYOUTS["common13"], 4, 2, ("together", "alone"), duration_range_s=(1, 4))
    nodes = [
        helper.make_node("IsNaN", ["joints"], ["lost"]),
        helper.make_node("Cast", ["lost"], ["ones"], to=TensorProto.FLOAT),
        helper.make_node("ReduceMean", ["ones", "axes"], ["embedding"], keepdims=0),
    ]
    shapes = {"joints": ["n", 4, 2, 13, 3], "duration_s": ["n"], "embedding": ["n", 2]}
    ports = [
        helper.make_tensor_value_info(name, TensorProto.FLOAT, shapes[name]) for name in shapes
    ]
    axes = numpy_helper.from_array(np.array([1, 3, 4]), "axes")
    graph = helper.make_graph(nodes, "company", ports[:2], ports[2:], [axes])
    encoder = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=10)
    known = Known(np.float32([-1, 0]), np.eye(2), None, np.eye(2))
    head = Head(np.float32([[0, 0], [0, 10]]), np.float32([5, 0]), known, np.float32([2, 2]))
    write_model(path, encoder, info, head)
    return info


def track(name, start_s, end_s):
    time_s = np.arange(start_s, end_s, 0.1)
    return Track(name, np.ones((len(time_s), 13, 3), np.float32), time_s)


def test_a_two_person_model_sees_whoever_is_there_at_the_time(tmp_path):
    info = write_company_model(tmp_path / "m.onnx")
    tracks = [track("host", 0, 20), track("guest", 10, 20)]
    found = guesses_along(tracks, Recognizer(tmp_path / "m.onnx"), info)

    def best(person, start_s, end_s):
        pairs = zip(found[person]["time_s"], found[person]["guesses"], strict=True)
        return {guess["top"][0][0] for time_s, guess in pairs if start_s <= time_s <= end_s}

    assert best("host", 0, 8) == {"alone"}
    assert best("host", 12, 20) == best("guest", 0, 20) == {"together"}
