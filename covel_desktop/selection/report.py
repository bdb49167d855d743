"""A decision in words and charts, for the window, the terminal and the evidence pack."""

import math
from collections.abc import Callable, Iterator

from covel_desktop.bench.report import sections
from covel_desktop.bench.report.parts import (
    Cell,
    Dot,
    Grid,
    Part,
    Plot,
    Section,
    cost_cell,
    share_text,
    time_cell,
)
from covel_desktop.gateway.costs import Cost
from covel_desktop.i18n import listing, sentences, tr
from covel_desktop.playground.comparing import letter
from covel_desktop.playground.readings import duration
from covel_desktop.playground.runs import local_time
from covel_desktop.selection.checks import BASIS_LABELS, STATUS_LABELS, Basis, Check, Status
from covel_desktop.selection.choosing import Advice, Assessment, Decision, identity_of
from covel_desktop.selection.gains import CONFIDENCE
from covel_desktop.selection.policy import Drill, Json
from covel_desktop.selection.releases import figures_of, gates_came_first


def advice_section(decision: Decision) -> Section:
    chosen, current = decision.chosen, decision.current
    if chosen and decision.advice is Advice.SWITCH:
        title = tr("Switch to {model}", model=_model_and_letter(decision, chosen))
        is_forced = current is not None and current.status is Status.FAILED
        reading = sentences(
            tr("It passes every gate."),
            tr("The current model does not.") if is_forced else "",
            chosen.gain.text if chosen.gain else "",
        )
        return Section("advice", title, reading)
    rivals = [one for one in decision.assessments if not one.is_current]
    reasons = "\n".join(
        tr("{place}: {text}", place=one.name, text=one.why_not) for one in rivals if one.why_not
    )
    if chosen:
        reading = reasons or tr("It passes every gate.")
        title = tr("Keep {model}", model=_model_and_letter(decision, chosen))
        return Section("advice", title, reading)
    if decision.advice is Advice.REWORK:
        reading = tr(
            "Even the strongest candidate falls short, so another model is not the cure. "
            "Reword or split the questions, give them more to go on, or check the labels."
        )
        if len(decision.assessments) == 1:
            reading = tr(
                "Only one model was measured. Try a stronger one; if that falls short too, "
                "reword the task or check the labels."
            )
        return Section("advice", tr("The task needs rework"), reading, is_warning=True)
    own = tr("{place}: {text}", place=current.name, text=current.why_not) if current else ""
    reading = "\n".join(filter(None, [own, reasons]))
    return Section("advice", tr("No model can be recommended yet"), reading, is_warning=True)


def cautions(decision: Decision) -> Iterator[str]:
    yield from sections.warnings([one.standing for one in decision.assessments])
    if not gates_came_first(decision):
        yield tr("The gates were set after this run began, which the record will say.")


def label_of(decision: Decision, one: Assessment) -> str:
    name = tr("{model} (current)", model=one.name) if one.is_current else one.name
    return f"{letter(decision.assessments.index(one))} · {name}"


def heading_of(decision: Decision, one: Assessment) -> str:
    """A candidate may be named after a purpose, whose model will change."""
    label, model = label_of(decision, one), one.standing.candidate.model
    return label if model in one.name else f"{label} · {model}"


def _model_and_letter(decision: Decision, one: Assessment) -> str:
    return f"{one.standing.candidate.model} ({letter(decision.assessments.index(one))})"


def front_section(decision: Decision) -> Section:
    def row(one: Assessment) -> list[Cell]:
        is_met = one.status is Status.PASSED
        return [
            Cell(label_of(decision, one)),
            Cell(tr(STATUS_LABELS[one.status]), None, 0.4, "good" if is_met else "bad"),
            Cell(share_text(one.marks.quality)),
            time_cell(one.marks.latency),
            cost_cell(one.marks.cost_per_success),
        ]

    title = tr("Quality, time and cost")
    header = ["", tr("Gates"), tr("Quality"), tr("Usual time (p50)"), tr("Cost per success")]
    parts: list[Part] = [Grid(title, header, [*map(row, decision.assessments)])]
    if front := [label_of(decision, one) for one in decision.assessments if one.is_on_front]:
        plots = (
            _plot(decision, 2, header[3], duration),
            _plot(decision, 1, header[4], lambda d: cost_cell(Cost(d, is_estimate=False)).text),
        )
        parts += filter(None, plots)
    reading = sentences(
        tr("Quality is the share of labelled calls that the plugin would act on rightly."),
        tr("The set's thresholds apply. An unsure answer, and a call with none, is no success."),
        tr(
            "Among those that pass, no other beats these on all three: {names}.",
            names=listing(front),
        )
        if sum(not one.unmet for one in decision.assessments) > 1
        else "",
    )
    return Section("front", title, reading, parts)


def _plot(decision: Decision, axis: int, name: str, text: Callable[[float], str]) -> Plot | None:
    shown = [o for o in decision.assessments if not o.unmet and math.isfinite(o.position[axis])]
    # A lone dot shows no trade-off, and pushes the gates out of sight.
    if len(shown) < 2:
        return None
    most = _round_above(max(one.position[axis] for one in shown))
    dots, line = [], list[tuple[float, float]]()
    for one in sorted(shown, key=lambda one: (one.position[axis], one.position)):
        at, label = (one.position[axis] / most, -one.position[0]), label_of(decision, one)
        told = f"{label}: {share_text(at[1])} · {text(one.position[axis])}"
        dots.append(Dot(at, told, 0.2 * one.is_on_front, label=label[0]))
        line += [at] * (not line or at[1] > line[-1][1])
    lowest = math.floor(10 * min(dot.at[1] for dot in dots) - 0.5) / 10
    ticks = tuple(
        text(most * share) if share in (0.25, 0.75) else "" for share in (0, 0.25, 0.5, 0.75, 1)
    )
    return Plot(
        tr("Pareto front"), name, tr("Quality"), line, dots, y_from=max(0, lowest), x_texts=ticks
    )


def _round_above(number: float) -> float:
    """So that a quarter of it is short to write."""
    unit = 10.0 ** math.floor(math.log10(number or 1))
    return next(step * unit for step in (2, 4, 8, 12) if step * unit > 1.05 * number)


def checks_section(title: str, checks: list[Check], reading: str = "") -> Section:
    def row(check: Check) -> list[Cell]:
        is_met = check.status is Status.PASSED
        status = Cell(tr(STATUS_LABELS[check.status]), None, 0.4, "good" if is_met else "bad")
        return [Cell(check.text), status, Cell(tr(BASIS_LABELS[check.basis]))]

    grid = Grid(title, [tr("Claim"), tr("Result"), tr("Rests on")], [*map(row, checks)])
    return Section("gates", title, reading, [grid])


def drill_facts(drill: Drill) -> dict[str, str]:
    return {
        tr("Drill"): f"{local_time(drill.at)} · {tr(BASIS_LABELS[Basis.SIMULATED])}",
        tr("Blocked by"): sentences(*drill.blocked_by[:3]),
        tr("Time to detect"): tr(
            "{time}, after about {rerun} to ask the cases again",
            time=duration(drill.detect_seconds),
            rerun=duration(drill.rerun_seconds),
        ),
        tr("Time to restore"): duration(drill.restore_seconds),
        tr("Could be lost or repeated"): drill.could_be_lost,
        tr("Remaining risk"): drill.remaining_risk,
        tr("Owner"): drill.owner,
    }


def decision_json(decision: Decision) -> Json:
    return {
        "policy": decision.policy.id,
        "run": str(decision.run.entry.id),
        "advice": decision.advice.value,
        "chosen": decision.chosen.name if decision.chosen else None,
        "confidence": CONFIDENCE,
        "gatesCameFirst": gates_came_first(decision),
        "candidates": [
            {
                "name": one.name,
                "model": identity_of(one.standing).model_dump(),
                "isCurrent": one.is_current,
                "simulated": one.standing.is_simulated,
                "status": one.status.value,
                "onParetoFront": one.is_on_front,
                **figures_of(one),
                "gates": [check.to_json() for check in one.checks],
                "objections": one.objections,
            }
            for one in decision.assessments
        ],
    }
