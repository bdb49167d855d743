"""DeBERTa-v2's forward pass for sequence classification, in NumPy."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from covel_desktop.builtin.manifest import CONFIG, WEIGHTS

Floats = NDArray[np.float32]
Checkpoint = Callable[[], None]
"""Called between steps; it raises to abandon the work."""

_WORD_TABLE = "deberta.embeddings.word_embeddings.weight"
# NumPy has no erf. erf(x/√2) ≈ tanh(x·P(x²)) for this least-squares P, highest power first, which
# keeps GELU within 4e-6 of the exact one. The usual two-term P moves the logits by 0.03.
_ERF_SERIES = (1.1223055e-06, -3.06143e-05, -0.00012486414, 0.03646934, 0.79782734)


@dataclass(frozen=True)
class _Dense:
    weight: Floats
    bias: Floats

    def __call__(self, inputs: Floats) -> Floats:
        outputs = inputs @ self.weight.T
        outputs += self.bias
        return outputs


@dataclass(frozen=True)
class _LayerNorm:
    weight: Floats
    bias: Floats
    epsilon: float

    def __call__(self, inputs: Floats) -> Floats:
        centred: Floats = inputs - inputs.mean(axis=-1, keepdims=True)
        variance = np.einsum("ij,ij->i", centred, centred)[:, None] / centred.shape[-1]
        centred /= np.sqrt(variance + self.epsilon)
        centred *= self.weight
        centred += self.bias
        return centred


@dataclass(frozen=True)
class _Layer:
    query: _Dense
    key: _Dense
    value: _Dense
    position_queries: Floats
    position_keys: Floats
    attention_output: _Dense
    attention_norm: _LayerNorm
    intermediate: _Dense
    output: _Dense
    output_norm: _LayerNorm


class Deberta:
    def __init__(self, folder: Path, checkpoint: Checkpoint) -> None:
        config = json.loads((folder / CONFIG).read_bytes())
        self.max_tokens: int = config["max_position_embeddings"]
        self._heads: int = config["num_attention_heads"]
        self._epsilon: float = config["layer_norm_eps"]
        self._row_by_distance = _relative_rows(self.max_tokens, config["position_buckets"])
        self._weights_path = folder / WEIGHTS

        with self._open_weights() as weights:
            self._embedding_norm = self._norm(weights, "deberta.embeddings.LayerNorm")
            positions = self._norm(weights, "deberta.encoder.LayerNorm")(
                _tensor(weights, "deberta.encoder.rel_embeddings.weight")
            )
            self._layers = []
            for index in range(config["num_hidden_layers"]):
                checkpoint()
                self._layers.append(self._layer(weights, index, positions))
            self._pooler = _dense(weights, "pooler.dense")
            self._classifier = _dense(weights, "classifier")

    def logits(self, sequences: Sequence[Sequence[int]], checkpoint: Checkpoint) -> Floats:
        """One row for each sequence. They are laid end to end, so no padding is computed."""
        spans = list(pairwise([0, *accumulate(map(len, sequences))]))
        hidden = self._embedding_norm(self._embed([token for ids in sequences for token in ids]))
        for layer in self._layers:
            checkpoint()
            keys, values = self._by_head(layer.key(hidden)), self._by_head(layer.value(hidden))
            asking = spans
            if layer is self._layers[-1]:
                # Only each first token reaches the classifier.
                hidden = hidden[[start for start, _ in spans]]
                asking = list(pairwise(range(len(spans) + 1)))
            queries = self._by_head(layer.query(hidden))
            attended = np.concatenate(
                [
                    self._attend(layer, queries[:, a:b], keys[:, start:end], values[:, start:end])
                    for (a, b), (start, end) in zip(asking, spans, strict=True)
                ]
            )
            hidden = layer.attention_norm(layer.attention_output(attended) + hidden)
            hidden = layer.output_norm(layer.output(_gelu(layer.intermediate(hidden))) + hidden)
        return self._classifier(_gelu(self._pooler(hidden)))

    def _attend(self, layer: _Layer, queries: Floats, keys: Floats, values: Floats) -> Floats:
        """Attention within one sequence. Arrays are (head, token, width)."""
        i, j = np.arange(queries.shape[1])[:, None], np.arange(keys.shape[1])[None, :]
        rows = self._row_by_distance[i - j + self.max_tokens]
        # A short sequence uses only a narrow band of the relative-position table.
        band = slice(rows.min(), rows.max() + 1)
        rows, width = rows - band.start, band.stop - band.start

        def against(tokens: Floats, positions: Floats, token_index: NDArray[Any]) -> Floats:
            products: Floats = tokens @ positions[:, band].swapaxes(1, 2)
            cells: NDArray[np.intp] = token_index * width + rows
            return products.reshape(self._heads, -1).take(cells, axis=1)

        scores = queries @ keys.swapaxes(1, 2)
        scores += against(queries, layer.position_keys, i)
        scores += against(keys, layer.position_queries, j)
        scores *= 1 / math.sqrt(3 * queries.shape[-1])
        scores -= scores.max(axis=-1, keepdims=True)
        np.exp(scores, out=scores)
        attended: Floats = (scores @ values) / scores.sum(axis=-1, keepdims=True)
        return attended.swapaxes(0, 1).reshape(queries.shape[1], -1)

    def _embed(self, tokens: list[int]) -> Floats:
        # The word table is two thirds of the file, so only the rows in use are read.
        with self._open_weights() as weights:
            table = weights.get_slice(_WORD_TABLE)
            rows = {token: table[token : token + 1] for token in set(tokens)}
        return np.concatenate([rows[token] for token in tokens], dtype=np.float32)

    def _by_head(self, states: Floats) -> Floats:
        return states.reshape(len(states), self._heads, -1).swapaxes(0, 1)

    def _open_weights(self) -> Any:
        return safe_open(self._weights_path, framework="numpy")

    def _norm(self, weights: Any, name: str) -> _LayerNorm:
        scale, shift = _tensor(weights, f"{name}.weight"), _tensor(weights, f"{name}.bias")
        return _LayerNorm(scale, shift, self._epsilon)

    def _layer(self, weights: Any, index: int, positions: Floats) -> _Layer:
        name = f"deberta.encoder.layer.{index}"
        query = _dense(weights, f"{name}.attention.self.query_proj")
        key = _dense(weights, f"{name}.attention.self.key_proj")
        return _Layer(
            query=query,
            key=key,
            value=_dense(weights, f"{name}.attention.self.value_proj"),
            position_queries=self._by_head(query(positions)),
            position_keys=self._by_head(key(positions)),
            attention_output=_dense(weights, f"{name}.attention.output.dense"),
            attention_norm=self._norm(weights, f"{name}.attention.output.LayerNorm"),
            intermediate=_dense(weights, f"{name}.intermediate.dense"),
            output=_dense(weights, f"{name}.output.dense"),
            output_norm=self._norm(weights, f"{name}.output.LayerNorm"),
        )


def _tensor(weights: Any, name: str) -> Floats:
    return np.asarray(weights.get_tensor(name), dtype=np.float32)


def _dense(weights: Any, name: str) -> _Dense:
    return _Dense(_tensor(weights, f"{name}.weight"), _tensor(weights, f"{name}.bias"))


def _relative_rows(max_tokens: int, buckets: int) -> NDArray[np.intp]:
    """The table row for each distance from -max_tokens up: exact when near, logarithmic beyond."""
    distance = np.arange(-max_tokens, max_tokens + 1)
    near = buckets // 2
    ratio = np.log(np.maximum(abs(distance), near) / near) / math.log((max_tokens - 1) / near)
    far = np.sign(distance) * (near + np.ceil((near - 1) * ratio))
    rows = buckets + np.where(abs(distance) <= near, distance, far)
    return np.asarray(np.clip(rows, 0, 2 * buckets - 1), dtype=np.intp)


def _gelu(inputs: Floats) -> Floats:
    """In place where it can be, since the array is large."""
    squares = inputs * inputs
    curve = squares * _ERF_SERIES[0]
    for coefficient in _ERF_SERIES[1:-1]:
        curve += coefficient
        curve *= squares
    curve += _ERF_SERIES[-1]
    curve *= inputs
    np.tanh(curve, out=curve)
    curve += 1
    curve *= inputs
    curve *= 0.5
    return curve
