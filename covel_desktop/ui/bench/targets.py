"""The playground's name for a run's candidate."""

from covel_desktop.bench.runs.candidates import Candidate
from covel_desktop.playground.targets import judge_key, purpose_key


def target_key(candidate: Candidate) -> str:
    if candidate.judging:
        return judge_key(candidate.ref)
    return purpose_key(candidate.purpose) if candidate.purpose else f"model:{candidate.ref}"
