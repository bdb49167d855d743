"""Exactly which files the built-in model is."""

from dataclasses import dataclass

CONFIG = "config.json"
TOKENIZER = "tokenizer.json"
WEIGHTS = "model.safetensors"


@dataclass(frozen=True)
class ModelFile:
    name: str
    size: int
    sha256: str


@dataclass(frozen=True)
class Manifest:
    repository: str
    revision: str
    files: tuple[ModelFile, ...]

    @property
    def name(self) -> str:
        return self.repository.rpartition("/")[2]

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)


MDEBERTA = Manifest(
    "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
    "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
    (
        ModelFile(CONFIG, 1093, "bc7b85f164a17c1b007d87fb99d3676f4a4d2e6511d2288dd3f5334dc0f34e6b"),
        ModelFile(
            TOKENIZER,
            16_316_151,
            "e23095eb61ba944c7be3a5d3e8ec19e37ce7ced0daa03550bde03e83c21b3f8a",
        ),
        ModelFile(
            WEIGHTS, 557_652_046, "7c8e29f1115986d032e92b0fbaa0bdef1062a46f658b08705f237c05014a8541"
        ),
    ),
)


def megabytes(size: int) -> int:
    return round(size / 1_000_000)
