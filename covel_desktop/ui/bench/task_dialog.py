"""Editing a structured task: its prompt, its schema, its checks, and what would be sent."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QStackedWidget, QWidget

from covel_desktop.bench.cases.checking import first_state
from covel_desktop.bench.cases.mapping import CaseMapping, with_state_for
from covel_desktop.contract.chat import EFFORTS
from covel_desktop.contract.errors import CovelError
from covel_desktop.i18n import listing, tr
from covel_desktop.playground.task_drafts import CHECKS, PROMPT, SCHEMA, TaskText, TaskTextError
from covel_desktop.structured.task_work import TaskWork
from covel_desktop.structured.tasks import MAX_TOKENS, PLACEHOLDER, TIMEOUT_SECONDS, Task
from covel_desktop.ui.bench.case_book import CaseBook
from covel_desktop.ui.chat_options import saved_judging
from covel_desktop.ui.playground.session import finish_composing
from covel_desktop.ui.theme import MEDIUM
from covel_desktop.ui.widgets.buttons import Button, Segments
from covel_desktop.ui.widgets.code import JSON_COLOURS, CodeView
from covel_desktop.ui.widgets.dialogs import Dialog, confirm
from covel_desktop.ui.widgets.fields import Field, side_by_side
from covel_desktop.ui.widgets.inputs import LineInput
from covel_desktop.ui.widgets.labels import Paragraph
from covel_desktop.ui.widgets.layout import STRETCH, column, row
from covel_desktop.ui.widgets.notices import Banner

_PREVIEW = "preview"
_PLACEHOLDERS = f"(?P<accent_text>{PLACEHOLDER.pattern})"


class TaskDialog(Dialog):
    def __init__(self, book: CaseBook) -> None:
        super().__init__(book.session.workspace.front, tr("Edit the task"), 860)
        self._book, self._session = book, book.session
        text = TaskText.of(self._session.draft.outer["task"])
        self._name = LineInput(tr("Name"), tr("Untitled"), self._session.draft.name)
        self._words = {
            "system": CodeView(tr("System prompt"), _PLACEHOLDERS, wraps=True),
            "prompt": CodeView(tr("Prompt"), _PLACEHOLDERS, wraps=True),
        }
        for name, view in self._words.items():
            view.show_text(text.plain.get(name, ""), is_editable=True)
        self._settings = {
            name: LineInput(caption, usual, text.plain.get(name, ""))
            for name, caption, usual in (
                ("maxOutputTokens", tr("Most output tokens"), str(MAX_TOKENS)),
                ("reasoning", tr("Reasoning"), tr("Provider's default")),
                ("timeoutSeconds", tr("Time limit, in seconds"), str(TIMEOUT_SECONDS)),
            )
        }
        self._code = {
            SCHEMA: CodeView(tr("Schema"), JSON_COLOURS, is_numbered=True, wraps=True),
            CHECKS: CodeView(tr("Tools and rules"), JSON_COLOURS, is_numbered=True, wraps=True),
            _PREVIEW: CodeView(tr("Preview"), "(?!)", wraps=True),
        }
        self._code[SCHEMA].show_text(text.schema, is_editable=True)
        self._code[CHECKS].show_text(text.checks, is_editable=True)
        self._pages, self._stack = self._make_pages(), QStackedWidget()
        for page in self._pages.values():
            self._stack.addWidget(page)
        titles = {PROMPT: tr("Prompt")} | {k: v.accessibleName() for k, v in self._code.items()}
        self._tabs, self._error = Segments(titles, PROMPT), Banner("error")
        self.compose_large(
            row(self._tabs, STRETCH),
            (self._stack, 1),
            self._error,
            buttons=[self.cancel_button(), Button(tr("Apply"), self._apply, "primary")],
        )
        self._tabs.picked.connect(self._show)
        self._at_first = self._name.text(), self._text()

    def reject(self) -> None:
        if (self._name.text(), self._text()) == self._at_first:
            super().reject()
        else:
            text = tr("What you changed in the task will be lost.")
            confirm(self, tr("Discard the changes?"), text, tr("Discard"), lambda: self.done(0))

    def _make_pages(self) -> dict[str, QWidget]:
        self._settings["reasoning"].setToolTip(
            tr("{efforts}, or a number of tokens", efforts=listing([*EFFORTS]))
        )
        words, settings = (
            [Field(one.accessibleName(), one) for one in group]
            for group in (self._words.values(), (self._name, *self._settings.values()))
        )
        placeholders = tr(
            "{whole} is a case's whole state, and {part} one of its columns.",
            whole="{{state}}",
            part="{{" + tr("column name") + "}}",
        )
        pages = {PROMPT: QWidget()}
        column(
            (row(*((field, 1) for field in words), gap=MEDIUM), 1),
            Paragraph(placeholders, "hint"),
            side_by_side(*settings),
            on=pages[PROMPT],
        )
        hints = {
            SCHEMA: tr(
                "A JSON schema for the reply. Each field that is a boolean or has an enum gets "
                "a column of labels among the cases."
            ),
            CHECKS: tr(
                "Optional: tools, citations, rules, refusal, exactFields and tuned. "
                "The example task shows how they are written. Tools are never run."
            ),
            _PREVIEW: tr("What a model would be sent for the first case."),
        }
        for part, view in self._code.items():
            pages[part] = QWidget()
            column((view, 1), Paragraph(hints[part], "hint"), gap=MEDIUM, on=pages[part])
        return pages

    def _text(self) -> TaskText:
        finish_composing()
        plain = {name: one.text() for name, one in self._words.items()}
        plain |= {name: one.text() for name, one in self._settings.items()}
        return TaskText(plain, self._code[SCHEMA].text(), self._code[CHECKS].text())

    def _show(self, part: str) -> None:
        if part == _PREVIEW:
            if (task := self._checked()) is None:
                return
            self._code[_PREVIEW].show_text(self._preview(Task.of(task)), is_editable=False)
        self._tabs.select(part)
        self._stack.setCurrentWidget(self._pages[part])

    def _preview(self, task: Task) -> str:
        book, state = self._book, None
        with suppress(CovelError):
            outer = with_state_for(self._session.draft.outer, task, book.sheet.names)
            state = first_state(book.flat, CaseMapping.of(outer)) if book.source else None
        format = saved_judging(self._session.workspace.preferences).format
        asked = TaskWork(task, format).request(state or "…")
        parts = {tr("System prompt"): asked.system, tr("Prompt"): asked.prompt}
        return "\n\n".join(f"— {title} —\n{text}" for title, text in parts.items() if text)

    def _checked(self) -> dict[str, Any] | None:
        """None once it has shown what is wrong."""
        self._error.display("")
        for view in self._code.values():
            view.mark_line(None)
        try:
            return self._text().to_json()
        except TaskTextError as error:
            self._show(error.part)
            self._error.display(error.message)
            if error.line:
                self._code[error.part].mark_line(error.line)
                self._code[error.part].select_line(error.line)
            return None

    def _apply(self) -> None:
        if (task := self._checked()) is None:
            return
        draft, name = self._session.draft, self._name.text().strip()
        outer = draft.outer | {"name": name, "task": task}
        if not name:
            del outer["name"]
        with suppress(CovelError):
            outer = with_state_for(outer, Task.of(task), self._book.sheet.names)
        self._session.set_draft(replace(draft, outer=outer))
        self.accept()
