"""The home's problems, each with the shortest way to mend it."""

from collections.abc import Callable, Iterator
from functools import partial

from covel_desktop.contract.problems import Flaw, Problem
from covel_desktop.health.problems import find_problems
from covel_desktop.health.repairs import Repair, find_repairs
from covel_desktop.health.repairs.last_resorts import last_good_version, rescue_settings
from covel_desktop.home.editing import Operation
from covel_desktop.home.files import LLM_TOML, SETTINGS_JSON
from covel_desktop.i18n import tr, tr_count
from covel_desktop.ui.theme import SMALL
from covel_desktop.ui.tools import Tool, tool_button
from covel_desktop.ui.tools.editor import EditorDialog
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.dialogs import Dialog, folder_button
from covel_desktop.ui.widgets.gradual import Gradual
from covel_desktop.ui.widgets.labels import Paragraph
from covel_desktop.ui.widgets.layout import Scroller, clear
from covel_desktop.ui.widgets.notices import Banner, EmptyState
from covel_desktop.ui.widgets.origin_banner import OriginBanner
from covel_desktop.ui.workspace import Workspace

_MOST_SHOWN = 100


class HealthDialog(Dialog):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.front, tr("Health check"), 720)
        self._workspace = workspace
        self._shown: object = None
        self._summary = Paragraph(role="hint")
        self._list = Scroller(gap=SMALL)
        self._outcome = Paragraph(role="good")
        self._failure = Banner("error")
        self._drawing = Gradual(self)
        folder = folder_button(tr("Open the folder"), workspace.home.folder)
        self.compose_large(
            self._summary,
            (self._list, 1),
            self._outcome,
            self._failure,
            aside=(tool_button(workspace, Tool.TEST_ALL), folder),
            buttons=[self.close_button()],
        )
        workspace.home_changed.connect(self._redraw)
        self._redraw()

    def _redraw(self) -> None:
        home = self._workspace.home
        problems = find_problems(home)
        if (problems, home.files) == self._shown:
            return
        self._shown = problems, home.files
        self._last_good: dict[str, Operation | None] = {}
        clear(self._list.body)
        count = tr_count("{count} problem", "{count} problems", len(problems))
        self._summary.display(count if problems else "")
        self._drawing.start(self._draw(problems[:_MOST_SHOWN]))

    def _draw(self, problems: list[Problem]) -> Iterator[None]:
        if not problems:
            text = tr("Covel accepts every file. “Test all” also checks that each model answers.")
            self._list.body.addWidget(EmptyState("success", tr("No problems found"), text))
        for problem, repair in find_repairs(self._workspace.home, problems):
            banner = self._banner(problem, repair)
            self._list.body.addWidget(banner)
            yield

    def _banner(self, problem: Problem, repair: Repair | None) -> Banner:
        workspace = self._workspace
        if problem.flaw is Flaw.NEW_ORIGIN:
            banner = OriginBanner(workspace)
            banner.describe(problem.provider or "")
            return banner
        actions = []
        if repair:
            actions.append(Button(tr("Repair"), partial(self._apply, repair.operation), "primary"))
        if problem.file == LLM_TOML:
            actions.append(
                Button(tr("Show in llm.toml"), lambda: EditorDialog(workspace, problem.line).open())
            )
        elif problem.provider:
            actions.append(
                self._link(
                    tr("Go to its provider"),
                    partial(workspace.provider_requested.emit, problem.provider),
                )
            )
        elif problem.purpose:
            actions.append(
                self._link(
                    tr("Go to its purpose"),
                    partial(workspace.purpose_requested.emit, problem.purpose),
                )
            )
        if problem.flaw is Flaw.REJECTED and problem.file in (LLM_TOML, SETTINGS_JSON):
            actions += self._last_resorts(problem.file, can_repair=repair is not None)
        remedy = tr("The repair: {remedy}", remedy=repair.remedy) if repair else ""
        return Banner(
            problem.severity, "\n".join(filter(None, [problem.message, remedy])), "", *actions
        )

    def _link(self, text: str, go: Callable[[], object]) -> Button:
        button = Button(text, self.accept)
        button.clicked.connect(lambda: go())
        return button

    def _last_resorts(self, name: str, *, can_repair: bool) -> list[Button]:
        if name not in self._last_good:
            store = self._workspace.store
            self._last_good[name] = last_good_version(store.home, name, store.masks)
        ways = [
            (tr("Go back to the last good version"), self._last_good[name]),
            (tr("Keep what is readable"), rescue_settings() if name == SETTINGS_JSON else None),
        ]
        return [
            Button(text, partial(self._apply, way)) for text, way in ways if way and not can_repair
        ]

    def _apply(self, operation: Operation) -> None:
        self._outcome.display("")
        self._failure.display("")
        self._workspace.change(
            operation,
            done=partial(self._outcome.display, operation.description),
            failed=lambda error: self._failure.display(error.message),
        )
