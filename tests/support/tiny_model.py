"""A DeBERTa with random weights, small enough to make in a test, and a hub that serves it."""

import hashlib
import json
import re
import string

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from covel_desktop.builtin.manifest import Manifest, ModelFile
from tests.support.servers import Response

WIDTH, INNER, LAYERS, MAX_TOKENS, BUCKETS = 16, 32, 2, 256, 32


def build_tiny_model(folder):
    config = {
        "max_position_embeddings": MAX_TOKENS,
        "num_attention_heads": 2,
        "num_hidden_layers": LAYERS,
        "layer_norm_eps": 1e-7,
        "position_buckets": BUCKETS,
    }
    (folder / "config.json").write_text(json.dumps(config))
    _write_tokenizer(folder / "tokenizer.json")
    save_file(_weights(), folder / "model.safetensors")
    files = [
        ModelFile(path.name, path.stat().st_size, hashlib.sha256(path.read_bytes()).hexdigest())
        for path in (folder / n for n in ("config.json", "tokenizer.json", "model.safetensors"))
    ]
    return Manifest("simulated/tiny-random-model", "abc123", tuple(files))


def _write_tokenizer(path):
    letters = [*string.ascii_letters, *(f"##{letter}" for letter in string.ascii_letters)]
    vocabulary = {
        token: i for i, token in enumerate(["[PAD]", "[CLS]", "[SEP]", "[UNK]", *letters])
    }
    tokenizer = Tokenizer(models.WordPiece(vocabulary))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing(
        [{"ids": [1]}, {"seq": "A"}, {"ids": [2]}]
    )
    tokenizer.save(str(path))


def _weights():
    # The word table is padded out so that a download takes several chunks.
    shapes = {
        "deberta.embeddings.word_embeddings.weight": (40_000, WIDTH),
        "deberta.encoder.rel_embeddings.weight": (2 * BUCKETS, WIDTH),
    }
    norms = ["deberta.embeddings.LayerNorm", "deberta.encoder.LayerNorm"]
    dense = {"pooler.dense": (WIDTH, WIDTH), "classifier": (3, WIDTH)}
    for index in range(LAYERS):
        layer = f"deberta.encoder.layer.{index}"
        for name in ("self.query_proj", "self.key_proj", "self.value_proj", "output.dense"):
            dense[f"{layer}.attention.{name}"] = (WIDTH, WIDTH)
        dense[f"{layer}.intermediate.dense"] = (INNER, WIDTH)
        dense[f"{layer}.output.dense"] = (WIDTH, INNER)
        norms += [f"{layer}.attention.output.LayerNorm", f"{layer}.output.LayerNorm"]
    for name, shape in (dense | dict.fromkeys(norms, (WIDTH,))).items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    random = np.random.default_rng(7)
    return {name: random.normal(0, 0.5, shape).astype(np.float16) for name, shape in shapes.items()}


def hub(source, *, ranges=True, **weights_response):
    """A script step that serves the files. Keyword arguments alter the weights' response."""

    def respond(request):
        name = request.path.rpartition("/")[2]
        content = (source / name).read_bytes()
        extra = weights_response if name == "model.safetensors" else {}
        asked = re.fullmatch(r"bytes=(\d+)-", request.headers.get("range", ""))
        if not (asked and ranges):
            return Response(200, content, **extra)
        start = int(asked[1])
        span = {"content-range": f"bytes {start}-{len(content) - 1}/{len(content)}"}
        return Response(206, content[start:], span, **extra)

    return respond
