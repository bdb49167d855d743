"""Judging the home that a change would leave, whichever operation made it."""

from collections.abc import Container, Iterable

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.problems import Flaw, Problem
from covel_desktop.home.editing import Edit, NeedsConsent, Operation
from covel_desktop.home.faults import faults
from covel_desktop.home.files import LLM_TOML, SETTINGS_JSON
from covel_desktop.home.keys import destinations
from covel_desktop.home.lapses import lapses
from covel_desktop.home.purposes import tag_label
from covel_desktop.home.readiness import new_origin_warning
from covel_desktop.home.snapshot import Home
from covel_desktop.home.trial_route import RELAY_ID, routed_purposes
from covel_desktop.i18n import sentences, tr

_MOST_LISTED = 5


class WouldBreak(CovelError):
    def __init__(self, problem: Problem, home: Home) -> None:
        lead = tr("Not saved, because it would break the game's settings.")
        # A line helps only in a text that the user can see.
        why = problem.message if problem.flaw is Flaw.REJECTED else problem.text
        super().__init__(sentences(lead, home.hide_keys(why)))
        self.problem = problem


def judge(operation: Operation, edit: Edit, after: Home) -> dict[str, list[str]]:
    """Raise, unless the change is safe and agreed to. Returns the origins newly approved."""
    before = edit.home
    is_mended = False
    for name, old, new in (
        (LLM_TOML, before.toml, after.toml),
        (SETTINGS_JSON, before.settings, after.settings),
    ):
        if before.files[name] != after.files[name] or not old.rejections:
            _refuse_new([], new.rejections, after)
        is_mended |= bool(old.rejections and not new.rejections)
    if is_mended:
        _ask_about_uncovered(edit, after)
    else:
        _refuse_new(faults(before), _in_play(faults(after)), after)
        if not operation.goes_back:
            _refuse_deleting_the_relay(edit, after)
            _refuse_new_lapses(before, after)
            _ask_about_kinds(edit, after)
    for question in edit.last_questions:
        edit.ask(*question)
    return _ask_about_travelling_keys(edit, after)


def _refuse_new(known: Iterable[Problem], found: Iterable[Problem], after: Home) -> None:
    texts = {(problem.text, problem.purpose) for problem in known}
    for problem in found:
        if (problem.text, problem.purpose) not in texts:
            raise WouldBreak(problem, after)


def _in_play(problems: list[Problem]) -> list[Problem]:
    return [problem for problem in problems if problem.flaw is not Flaw.REJECTED]


def _ask_about_uncovered(edit: Edit, after: Home) -> None:
    """What a rejected file hid cannot be told from what is new, and must not block its mending."""
    found = [*_in_play(faults(after)), *lapses(after)]
    if found and not edit.is_repair:
        edit.ask(
            after.hide_keys("\n".join(problem.text for problem in found[:_MOST_LISTED])),
            tr("Covel would accept the file, but this would still go wrong in play."),
            tr("Save anyway"),
        )


def _refuse_deleting_the_relay(edit: Edit, after: Home) -> None:
    """It would reset the routed purpose, and lose the model that it had before."""
    is_deleted = RELAY_ID in edit.home.models and RELAY_ID not in after.models
    if is_deleted and routed_purposes(edit.home) and not edit.is_repair:
        raise CovelError(tr("A trial uses this. End it with “Restore” in the status strip."))


def _refuse_new_lapses(before: Home, after: Home) -> None:
    # Removing a binding may uncover what llm.toml always had, and must stay possible.
    is_edited = before.files[LLM_TOML] != after.files[LLM_TOML]
    found = [lapse for lapse in lapses(after) if is_edited or lapse.flaw is Flaw.BAD_FALLBACK]
    if found:
        _refuse_new(lapses(before), found, after)


def _ask_about_kinds(edit: Edit, after: Home) -> None:
    for name, old in edit.home.purposes.items():
        new = after.purpose(name)
        if old.model and new.model and old.tag != new.tag:
            edit.ask(
                tr(
                    "This changes the kind of “{purpose}” from “{old}” to “{new}”.",
                    purpose=name,
                    old=tag_label(old.tag or ""),
                    new=tag_label(new.tag or ""),
                ),
                tr("A plugin that expects the old kind will stop working."),
                tr("Change its kind"),
            )


def _ask_about_travelling_keys(edit: Edit, after: Home) -> dict[str, list[str]]:
    """The game sends a saved key to whatever address its provider has."""
    approved, warnings = {}, []
    for key, provider in after.keys.in_use(after.providers):
        waiting = after.unapproved_origins(provider.id)
        is_new_key = key.fingerprint not in after.keys.records.origins
        known = edit.home.unapproved_origins(provider.id) if waiting or is_new_key else []
        if is_new_key and known:
            # A question that was open about the old key stays open for the new one.
            approved[key.fingerprint] = sorted(destinations(key, provider) - {*known})
        elif new := [origin for origin in waiting if origin not in known]:
            approved[key.fingerprint] = new
            warnings.append(new_origin_warning(after, provider.id, new))
    if warnings:
        consent_to_origins(sentences(*warnings), edit.agreed)
    return approved


def consent_to_origins(warning: str, agreed: Container[str]) -> None:
    if warning not in agreed:
        advice = tr("Go on only if you trust that address with this key.")
        raise NeedsConsent(warning, advice, tr("I trust this address"))
