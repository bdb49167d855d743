"""The playground's name for a run's candidate."""

from covel_desktop.bench.runs.snapshot import Candidate
from covel_desktop.playground.targets import purpose_key


def target_key(candidate: Candidate) -> str:
    return purpose_key(candidate.purpose) if candidate.purpose else f"model:{candidate.ref}"
