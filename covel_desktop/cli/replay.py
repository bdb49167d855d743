"""`replay`, and saving a fixture from any command."""

from argparse import Namespace
from pathlib import Path

from covel_desktop.cli.console import plain, say, say_note
from covel_desktop.cli.json_output import print_json
from covel_desktop.contract.notes import Note
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import listing, tr
from covel_desktop.recordings.folders import Checked, replay_paths
from covel_desktop.recordings.recording import Recording
from covel_desktop.recordings.saving import preview, save


def run(arguments: Namespace) -> int:
    files = replay_paths([*map(Path, arguments.paths)])
    passed = sum(one.passes for one in files)
    if arguments.json:
        listed = [one.to_json() for one in files]
        print_json({"passed": passed, "failed": len(files) - passed, "fixtures": listed})
    else:
        for one in files:
            _show(one)
        say(plain(tr("{passed} of {count} replay as expected.", passed=passed, count=len(files))))
    return int(passed < len(files))


def _show(checked: Checked) -> None:
    sign = plain("✓ ", "green") if checked.passes else plain("✗ ", "red")
    if (replayed := checked.replayed) is None:
        say(sign, plain(checked.problem, "red"))
        return
    facts = [replayed.actual.label, tr("simulated") * replayed.recording.is_simulated]
    say(sign, plain(str(checked.path)), plain("  " + " · ".join(filter(None, facts)), "dim"))
    if checked.problem:
        say(plain("  " + checked.problem, "red"))
    if replayed.request_change:
        say(plain("  " + replayed.request_change, "yellow"))


def save_fixture(recording: Recording, path: Path, home: Home, arguments: Namespace) -> None:
    shown = preview(recording, arguments.mask, home)
    save(shown, path, home, may_replace=arguments.overwrite)
    say(plain(tr("Saved {file}", file=path)), stderr=arguments.json)
    notes = list(shown.notes)
    if shown.suggestions:
        found = listing(shown.suggestions, 10)
        notes.append(tr("These may be personal, and --mask would hide them: {found}", found=found))
    for note in notes:
        say_note(Note(note), stderr=True)
