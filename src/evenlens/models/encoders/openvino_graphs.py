"""The towers of a CLIP or SigLIP model, written out as OpenVINO graphs from its weights.

That takes a moment where tracing takes many seconds, and leaves out work that can't change the result: a tower's vector
comes from one position, so its last layer is computed for that position alone.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from evenlens.models.encoders.openvino_runtime import ops, ov
from evenlens.models.encoders.pixels import Pixels
from evenlens.models.tensors import Weights
from evenlens.models.weights.architecture import Architecture, Tower

Node = Any

_MASKED = -1e9


@dataclass(frozen=True)
class _Builder:
    """Tensors are (batch, position, width) throughout. Matrices are held in `precision`, the rest in float32."""

    weights: Weights
    tower: Tower
    precision: str

    def matrix(self, weight: np.ndarray) -> Node:
        if self.precision == "float32":
            return _constant(weight)
        bits = _bfloat16(weight)
        return ops.convert(ops.constant(ov.Tensor(bits, list(bits.shape), ov.Type.bf16), shared_memory=False), "f32")

    def affine(self, x: Node, weight: np.ndarray, bias: np.ndarray | None) -> Node:
        product = ops.matmul(x, self.matrix(weight), False, True)
        return product if bias is None else product + _constant(bias[None, None])

    def linear(self, x: Node, name: str, outputs: int = 0, inputs: int = 0, biased: bool = True) -> Node:
        """Both widths default to the tower's."""
        outputs, inputs = outputs or self.tower.hidden_size, inputs or self.tower.hidden_size
        bias = self.weights.floats(f"{name}.bias", outputs) if biased else None
        return self.affine(x, self.weights.floats(f"{name}.weight", outputs, inputs), bias)

    def norm(self, x: Node, name: str) -> Node:
        gain, bias = (self.weights.floats(f"{name}.{part}", self.tower.hidden_size) for part in ("weight", "bias"))
        standard = ops.mvn(x, np.array([2]), True, self.tower.layer_norm_eps, "inside_sqrt")
        return standard * _constant(gain[None, None]) + _constant(bias[None, None])

    def mlp(self, x: Node, name: str) -> Node:
        inner, activation = self.linear(x, f"{name}.fc1", self.tower.intermediate_size), self.tower.hidden_act
        if activation == "quick_gelu":
            inner = ops.swish(inner, np.float32(1.702))
        else:
            inner = ops.gelu(inner, {"gelu": "erf", "gelu_pytorch_tanh": "tanh"}[activation])
        return self.linear(inner, f"{name}.fc2", inputs=self.tower.intermediate_size)

    def attend(self, query: Node, key: Node, value: Node, mask: Node | None) -> Node:
        heads, width = self.tower.num_attention_heads, self.tower.hidden_size
        swap, split = np.array([0, 2, 1, 3]), np.array([0, 0, heads, width // heads])
        query, key, value = (ops.transpose(ops.reshape(x, split, True), swap) for x in (query, key, value))
        mixed = ops.scaled_dot_product_attention(query, key, value, mask)
        return ops.reshape(ops.transpose(mixed, swap), np.array([0, 0, width]), True)

    def layer(self, x: Node, name: str, mask: Node | None, position: Node | None = None) -> Node:
        """With `position`, (batch, 1), the output at that position alone."""
        asking = normed = self.norm(x, f"{name}.layer_norm1")
        if position is not None:
            x, asking = (ops.gather(tensor, position, 1, batch_dims=1) for tensor in (x, normed))
        query = self.linear(asking, f"{name}.self_attn.q_proj")
        keys, values = (self.linear(normed, f"{name}.self_attn.{part}_proj") for part in "kv")
        x = x + self.linear(self.attend(query, keys, values, mask), f"{name}.self_attn.out_proj")
        return x + self.mlp(self.norm(x, f"{name}.layer_norm2"), f"{name}.mlp")

    def layer_names(self, tower: str) -> list[str]:
        return [f"{tower}.encoder.layers.{number}" for number in range(self.tower.num_hidden_layers)]

    def patches(self, images: Node, name: str, pixels: Pixels, biased: bool) -> Node:
        """The normalisation is folded into the weights."""
        size, width = self.tower.patch_size, self.tower.hidden_size
        rows, columns = pixels.height // size, pixels.width // size
        whole = ops.slice(images, [0, 0], [rows * size, columns * size], [1, 1], [1, 2])
        grid = ops.reshape(whole, np.array([-1, rows, size, columns, size * 3]), False)
        flat = ops.reshape(ops.transpose(grid, np.array([0, 1, 3, 2, 4])), np.array([0, rows * columns, -1]), True)
        weight = self.weights.floats(f"{name}.weight", width, 3, size, size).transpose(0, 2, 3, 1)
        scale, shift = np.array([pixels.scale, pixels.shift])
        bias = (weight * shift).sum((1, 2, 3))
        bias += self.weights.floats(f"{name}.bias", width) if biased else 0
        return self.affine(ops.convert(flat, "f32"), (weight * scale).reshape(width, -1), bias)

    def attention_pool(self, x: Node, name: str) -> Node:
        """SigLIP's image head. Its one query is a constant, so no key or value need be made for any position.

        A head's score is x · (Wkᵀ q), and its output is Wv applied to the weighted mean of x.
        """
        heads, width = self.tower.num_attention_heads, self.tower.hidden_size
        wq, wk, wv = np.split(self.weights.floats(f"{name}.attention.in_proj_weight", 3 * width, width), 3)
        bq, _, bv = np.split(self.weights.floats(f"{name}.attention.in_proj_bias", 3 * width), 3)
        probe = self.weights.floats(f"{name}.probe", 1, 1, width).ravel()
        query = (wq @ probe + bq).reshape(heads, -1) * (width // heads) ** -0.5
        seeking = np.einsum("hd,hdw->hw", query, wk.reshape(heads, -1, width))
        scores = ops.transpose(self.affine(x, seeking, None), np.array([0, 2, 1]))
        means = ops.unsqueeze(ops.matmul(ops.softmax(scores, 2), x, False, False), 2)
        values = ops.matmul(means, self.matrix(wv.reshape(1, heads, -1, width)), False, True)
        joined = ops.reshape(values, np.array([0, 1, width]), True) + _constant(bv[None, None])
        pooled = self.linear(joined, f"{name}.attention.out_proj")
        return pooled + self.mlp(self.norm(pooled, f"{name}.layernorm"), f"{name}.mlp")


def patch_graph(model: Architecture, weights: Weights, pixels: Pixels) -> Any:
    """`images`, bytes as batch x height x width x 3, to the image tower's tokens.

    It is a graph of its own so that it can run in float32: SigLIP 2 magnifies rounding here more than anywhere else.
    """
    tower, build = model.vision, _Builder(weights, model.vision, "float32")
    images = ops.parameter([-1, pixels.height, pixels.width, 3], np.uint8, name="images")
    x = build.patches(images, "vision_model.embeddings.patch_embedding", pixels, biased=not model.is_clip)
    name = "vision_model.embeddings.position_embedding.weight"
    positions = weights.floats(name, model.image_tokens, tower.hidden_size).copy()
    if model.is_clip:
        positions[0] += weights.floats("vision_model.embeddings.class_embedding", tower.hidden_size)
        x = ops.pad(x, np.array([0, 1, 0]), np.array([0, 0, 0]), "constant")
    return ov.Model([x + _constant(positions[None])], [images])


def image_graph(model: Architecture, weights: Weights, precision: str) -> Any:
    """To vectors from the `tokens` that `patch_graph` gives."""
    build = _Builder(weights, model.vision, precision)
    x = tokens = ops.parameter([-1, model.image_tokens, model.vision.hidden_size], np.float32, name="tokens")
    layers = build.layer_names("vision_model")
    if not model.is_clip:
        for layer in layers:
            x = build.layer(x, layer, None)
        return _model(build.attention_pool(build.norm(x, "vision_model.post_layernorm"), "vision_model.head"), [tokens])
    x = build.norm(x, "vision_model.pre_layrnorm")
    for layer in layers[:-1]:
        x = build.layer(x, layer, None)
    first = ops.broadcast(np.int64(0), ops.concat([ops.gather(ops.shape_of(tokens), [0], 0), ops.constant([1])], 0))
    x = build.norm(build.layer(x, layers[-1], None, first), "vision_model.post_layernorm")
    return _model(build.linear(x, "visual_projection", model.width, biased=False), [tokens])


def text_graph(model: Architecture, weights: Weights, masked: bool, precision: str) -> Any:
    """To vectors from `tokens`, which are embedded, the `position` to read, and if `masked` an `attention_mask`."""
    tower, build = model.text, _Builder(weights, model.text, precision)
    shape = [-1, -1 if model.is_clip else tower.max_position_embeddings]
    x = ops.parameter([*shape, tower.hidden_size], np.float32, name="tokens")
    position = ops.parameter([-1, 1], np.int64, name="position")
    inputs, mask, last_mask = [x, position], None, None
    if model.is_clip:
        positions = ops.range(np.int64(0), ops.gather(ops.shape_of(x), 1, 0), np.int64(1), "i64")
        mask = _mask(ops.less_equal(positions, ops.unsqueeze(positions, [0, 1, 3])))
        last_mask = _mask(ops.less_equal(positions, ops.unsqueeze(position, [2, 3])))
    elif masked:
        inputs.append(ops.parameter(shape, np.int64, name="attention_mask"))
        mask = last_mask = _mask(ops.unsqueeze(ops.not_equal(inputs[-1], np.int64(0)), [1, 2]))
    *layers, last = build.layer_names("text_model")
    for layer in layers:
        x = build.layer(x, layer, mask)
    x = build.norm(build.layer(x, last, last_mask, position), "text_model.final_layer_norm")
    head = "text_projection" if model.is_clip else "text_model.head"
    return _model(build.linear(x, head, model.width, biased=not model.is_clip), inputs)


def _mask(visible: Node) -> Node:
    return ops.select(visible, np.float32(0), np.float32(_MASKED))


def _constant(array: np.ndarray) -> Node:
    """It shares the array's memory, which for most weights is the mapped file."""
    return ops.constant(np.ascontiguousarray(array, np.float32), shared_memory=True)


def _bfloat16(array: np.ndarray) -> np.ndarray:
    """The upper half of each float32's bits, rounded to the nearest, with ties to even."""
    bits = np.ascontiguousarray(array, np.float32).view(np.uint32)
    return ((bits + 0x7FFF + (bits >> 16 & 1)) >> 16).astype(np.uint16)


def _model(pooled: Node, inputs: list[Node]) -> Any:
    return ov.Model([ops.squeeze(pooled, 1)], inputs)
