"""The Bi-GRU as ONNX's own operator, and that operator spelled out so that it can be quantised."""

import math

import numpy as np
import onnx
from onnx import helper, numpy_helper

from skelrec.model.builder import Builder, port
from skelrec_export.folding import ClipShape, Doubles, doubles, norm_as_affine
from skelrec_pretrain.encoders.gru import BiGRU


def add_gru(add: Builder, x: str, encoder: BiGRU, shape: ClipShape) -> str:
    """Map a view (batch, frames, people, joints, dims) to (batch, width)."""
    frames, gru = shape[0], encoder.gru
    gain, offset = norm_as_affine(encoder.input_norm)
    x = add("Reshape", x, [-1, frames, math.prod(shape[1:])])
    x = add("Transpose", add("Add", add("Mul", x, gain), offset), perm=[1, 0, 2])
    for layer in range(gru.num_layers):
        directions = gru.all_weights[2 * layer : 2 * layer + 2]
        w, u, w_bias, u_bias = (
            np.stack([_update_gate_first(doubles(tensor)) for tensor in pair])
            for pair in zip(*directions, strict=True)
        )
        x = add(
            "GRU",
            *(x, w, u, np.concatenate([w_bias, u_bias], axis=1)),
            hidden_size=gru.hidden_size,
            direction="bidirectional",
            linear_before_reset=1,
        )
        x = add("Reshape", add("Transpose", x, perm=[0, 2, 1, 3]), [frames, -1, encoder.width])
    return add("ReduceMean", x, [0], keepdims=0)


def _update_gate_first(gates: Doubles) -> Doubles:
    reset, update, new = np.split(gates, 3)
    return np.concatenate([update, reset, new])


def with_gru_steps(model: onnx.ModelProto) -> onnx.ModelProto:
    """Return the model with each GRU of `add_gru` as matrix products and a Scan per direction."""
    result = onnx.ModelProto()
    result.CopyFrom(model)
    del result.graph.node[:]
    add = Builder(result.graph, "steps")
    stored = {tensor.name: tensor for tensor in model.graph.initializer}
    for node in model.graph.node:
        if node.op_type != "GRU":
            result.graph.node.append(node)
            continue
        w, u, bias = (numpy_helper.to_array(stored[name]) for name in node.input[1:])
        states = [_direction(add, node.input[0], w[way], u[way], bias[way], way) for way in (0, 1)]
        stacked = [add("Unsqueeze", state, [1]) for state in states]
        add.rename(add("Concat", *stacked, axis=1), node.output[0])
    return result


def _direction(add: Builder, x: str, w: Doubles, u: Doubles, bias: Doubles, backwards: int) -> str:
    """Map (frames, batch, inputs) to every state, (frames, batch, size).

    z, r = σ(x W + h U);  n = tanh(x W_n + r ⊙ h U_n);  h' = n + z ⊙ (h − n)
    """
    size = u.shape[1]
    gates, new = slice(2 * size), slice(2 * size, None)
    w_bias, u_bias = np.split(bias, 2)
    x_gates = add("Add", add("MatMul", x, w[gates].T), w_bias[gates] + u_bias[gates])
    x_new = add("Add", add("MatMul", x, w[new].T), w_bias[new])

    h, x_gates_now, x_new_now = (add.name("input") for _ in range(3))
    body = helper.make_graph([], add.name("step"), list(map(port, (h, x_gates_now, x_new_now))), [])
    step = Builder(body, body.name)
    h_gates, h_new = step.several(2, "Split", step("MatMul", h, u.T), [2 * size, size], axis=1)
    z, r = step.split(step("Sigmoid", step("Add", h_gates, x_gates_now)), 2, axis=1)
    n = step("Tanh", step("Add", step("Mul", r, step("Add", h_new, u_bias[new])), x_new_now))
    state = step("Add", n, step("Mul", z, step("Sub", h, n)))
    body.output.extend([port(state), port(step("Identity", state))])

    start = add("ConstantOfShape", add("Shape", x_new, start=1))
    return add.several(
        2,
        "Scan",
        *(start, x_gates, x_new),
        body=body,
        num_scan_inputs=2,
        scan_input_directions=[backwards] * 2,
        scan_output_directions=[backwards],
    )[1]
