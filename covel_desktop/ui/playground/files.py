"""Opening and saving question sets, the recent ones, and the examples."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path

from covel_desktop.contract.errors import CovelError
from covel_desktop.home.files import refuse_own_file
from covel_desktop.i18n import sentences, tr
from covel_desktop.playground import question_sets
from covel_desktop.playground.checks.keys import refuse_keys
from covel_desktop.playground.desk import Origin, digest_of
from covel_desktop.playground.draft import Draft, DraftError
from covel_desktop.ui.playground.session import Session
from covel_desktop.ui.widgets.buttons import MenuEntry, with_keys
from covel_desktop.ui.widgets.dialogs import choose_path, confirm

_MOST_RECENT = 8
_PATTERN = "JSON (*.json)"


class SetFiles:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._workspace = session.workspace
        self.commands: dict[str, tuple[str, str, Callable[[], object]]] = {
            "Ctrl+N": (tr("New"), "add", lambda: self.replace(Draft(), Origin())),
            "Ctrl+O": (tr("Open…"), "folder", self.choose_file),
            "Ctrl+S": (tr("Save"), "download", self.save),
            "Ctrl+Shift+S": (tr("Save as…"), "download", self._save_as),
        }

    def file_menu(self) -> list[MenuEntry]:
        entries: list[MenuEntry] = [
            (with_keys(text, keys), icon, run) for keys, (text, icon, run) in self.commands.items()
        ]
        recent = map(Path, self._workspace.preferences.recent_sets)
        return entries + [
            (f"{path.name}  ({path.parent.name})", "history", partial(self.open, path))
            for path in recent
        ]

    def example_menu(self) -> list[MenuEntry]:
        return [
            (one.draft.name, "examples", partial(self.load_example, one.draft))
            for one in question_sets.examples().values()
        ]

    def load_example(self, draft: Draft) -> None:
        self.replace(draft, Origin(draft_digest=digest_of(draft)))

    def open(self, path: Path) -> None:
        self._workspace.tasks.start(self._open(path))

    def replace(
        self, draft: Draft, origin: Origin, then: Callable[[], object] | None = None
    ) -> None:
        def go_on() -> None:
            self._session.open(draft, origin)
            if then:
                then()

        self._session.finish_typing()
        desk = self._session.desk
        loses_cases = desk.case_edits and origin is not desk.origin
        if loses_cases or (desk.has_unsaved_work and draft != desk.draft):
            text = tr(
                "Your changes to this set have not been saved to a file. "
                "Undo brings them back until you quit."
            )
            confirm(self._workspace.front, tr("Replace what is here?"), text, tr("Replace"), go_on)
        else:
            go_on()

    def choose_file(self) -> None:
        choose_path(
            self._workspace.front,
            tr("Open a question set"),
            self.open,
            pattern=_PATTERN,
            folder=self._folder,
        )

    async def _open(self, path: Path) -> None:
        try:
            draft, origin = await asyncio.to_thread(question_sets.open_draft, path)
        except CovelError as error:
            self._workspace.complain(error)
            self._note_recent(
                path,
                is_there=path.exists() and str(path) in self._workspace.preferences.recent_sets,
            )
        else:
            self.replace(draft, origin, partial(self._note_recent, path.absolute(), is_there=True))

    def save(self) -> None:
        origin = self._session.desk.origin
        if not origin.path:
            self._save_as()
        elif question_sets.has_changed_outside(origin):
            text = tr(
                "Another program has changed {file} since it was opened here.",
                file=Path(origin.path).name,
            )
            write = partial(self._write, Path(origin.path))
            confirm(self._workspace.front, tr("Overwrite it?"), text, tr("Overwrite"), write)
        else:
            self._write(Path(origin.path))

    def _save_as(self) -> None:
        usual = "task.json" if self._session.draft.is_task else "questions.json"
        name = Path(self._session.desk.origin.path or usual).name
        choose_path(
            self._workspace.front,
            tr("Save the question set"),
            self._write,
            pattern=_PATTERN,
            save_as=name,
            folder=self._folder,
        )

    def _write(self, path: Path) -> None:
        session = self._session
        session.finish_typing()
        # The example's cases are not the user's, and another set's must not change with this one.
        is_a_copy = session.desk.origin.path not in ("", str(path.absolute()))
        is_bundled = question_sets.has_bundled_cases(session.draft)
        try:
            refuse_own_file(self._workspace.home.folder, path)
            if session.draft.unread_json is not None:
                raise CovelError(tr("The JSON cannot be read, so it was not saved."))
            refuse_keys(session.draft, self._workspace.home)
            session.note_saved(*question_sets.save_draft(session.draft, session.desk.origin, path))
        except CovelError as error:
            if isinstance(error, DraftError):
                session.point_at(error)
            else:
                session.complain(error)
        else:
            self._note_recent(path.absolute(), is_there=True)
            if session.desk.case_edits or is_bundled:
                self._workspace.tasks.start(self._write_cases(path, is_a_copy or is_bundled))
            else:
                self._workspace.announce(tr("Saved {file}", file=path.name))

    async def _write_cases(self, set_path: Path, as_new: bool) -> None:
        from covel_desktop.ui.bench.case_book import CaseBook

        session = self._session
        try:
            said = await CaseBook.of(session).save(as_new=as_new)
            if session.desk.origin.path == str(set_path.absolute()):
                # The cases may now be in another file.
                refuse_keys(session.draft, self._workspace.home)
                saved = question_sets.save_draft(session.draft, session.desk.origin, set_path)
                session.note_saved(*saved)
        except CovelError as error:
            error.cause = sentences(tr("The set was saved, but not its cases."), error.cause)
            session.complain(error)
        else:
            self._workspace.announce(said)

    @property
    def _folder(self) -> Path | None:
        known = [self._session.desk.origin.path, *self._workspace.preferences.recent_sets]
        return next((Path(path).parent for path in known if path), None)

    def _note_recent(self, path: Path, *, is_there: bool) -> None:
        preferences = self._workspace.preferences
        others = [one for one in preferences.recent_sets if one != str(path)]
        preferences.recent_sets = ([str(path)] * is_there + others)[:_MOST_RECENT]
        self._workspace.attempt(preferences.save)
