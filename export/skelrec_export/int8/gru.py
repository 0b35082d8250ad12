"""The Bi-GRU spelt out step by step, since onnxruntime has no 8-bit GRU.

Its static quantiser does not look inside a loop, and its dynamic one is slower and makes a clip's
result depend on its batch. So the product inside the loop is quantised here. That needs no
calibration, because a GRU's state lies between −1 and 1.
"""

import numpy as np
from onnx import TensorProto, helper

from skelrec.model.builder import Builder, port
from skelrec_export.folding import Doubles
from skelrec_export.gru import GRUWeights

# Without VNNI, a CPU adds two byte products in 16 bits: 2 * 255 * 64 is the most that fits.
WEIGHT_LIMIT = 64
_STATE_STEP, _STATE_ZERO = 1 / 127, np.array(128, np.uint8)


def stepped_layer(add: Builder, to_int8: Builder, x: str, weights: GRUWeights, frames: int) -> str:
    """Map (frames, batch, inputs) to (frames, batch, both directions' states).

    The products of the input, for all frames at once, are marked for the static quantiser.
    """
    rows, size = add("Reshape", x, [-1, weights.w.shape[2]]), weights.u.shape[2]

    def product(weight: Doubles, bias: Doubles) -> str:
        return add("Reshape", to_int8("Gemm", rows, weight.T, bias), [frames, -1, len(bias)])

    gates, new = slice(2 * size), slice(2 * size, None)
    states = []
    for backwards, (w, u, w_bias, u_bias) in enumerate(zip(*weights, strict=True)):
        inputs = product(w[gates], w_bias[gates] + u_bias[gates]), product(w[new], w_bias[new])
        states.append(_scan(add, *inputs, u.T, u_bias[new], backwards))
    return add("Concat", *states, axis=2)


def _scan(add: Builder, x_gates: str, x_new: str, u: Doubles, bias: Doubles, backwards: int) -> str:
    """z, r = σ(x W + h U);  n = tanh(x W_n + r ⊙ (h U_n + b));  h' = n + z ⊙ (h − n)"""
    h, x_gates_now, x_new_now = (add.name("input") for _ in range(3))
    body = helper.make_graph([], add.name("step"), list(map(port, (h, x_gates_now, x_new_now))), [])
    step, size = Builder(body, body.name), len(u)
    h_gates, h_new = step.several(2, "Split", _product(step, h, u), [2 * size, size], axis=1)
    z, r = step.split(step("Sigmoid", step("Add", h_gates, x_gates_now)), 2, axis=1)
    n = step("Tanh", step("Add", step("Mul", r, step("Add", h_new, bias)), x_new_now))
    state = step("Add", n, step("Mul", z, step("Sub", h, n)))
    body.output.extend([port(state), port(step("Identity", state))])
    return add.several(
        2,
        "Scan",
        *(add("ConstantOfShape", add("Shape", x_new, start=1)), x_gates, x_new),
        body=body,
        num_scan_inputs=2,
        scan_input_directions=[backwards] * 2,
        scan_output_directions=[backwards],
    )[1]


def _product(add: Builder, h: str, weight: Doubles) -> str:
    steps = np.maximum(np.abs(weight).max(axis=0), 1e-20) / WEIGHT_LIMIT
    # One scale for all outputs saves an operator at every step, if it costs most of them no more
    # than a bit.
    shared = steps.max() <= 2 * np.median(steps)
    whole = (weight / (steps.max() if shared else steps)).round().astype(np.int8)
    levels = add("QuantizeLinear", h, _STATE_STEP, _STATE_ZERO)
    sums = add("MatMulInteger", levels, whole, _STATE_ZERO)
    if shared:
        return add("DequantizeLinear", sums, _STATE_STEP * steps.max())
    return add("Mul", add("Cast", sums, to=TensorProto.FLOAT), _STATE_STEP * steps)
