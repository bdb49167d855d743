"""The simulator's one opinion."""


def shares(count: int, leader: int = 0) -> list[float]:
    """A fifth, a tenth, a twentieth…, and all that is left of 1 for the leader."""
    others = [round(0.4 * 0.5**place, 2) for place in range(1, count)]
    return [*others[:leader], round(1 - sum(others), 2), *others[leader:]]
