"""Dialogs about the whole home, which any screen can open. Each is imported on first use."""

from enum import Enum

from covel_desktop.i18n import mark, tr
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.workspace import Workspace


class Tool(Enum):
    """Its label and its icon."""

    EDITOR = mark("Edit llm.toml"), "edit"
    HEALTH = mark("Health check"), "test"
    HISTORY = mark("History"), "history"
    LAUNCH = mark("Start Covel with these keys"), "run"
    TEST_ALL = mark("Test all"), "test"


def open_tool(workspace: Workspace, tool: Tool) -> None:
    workspace.finish_editing()
    match tool:
        case Tool.EDITOR:
            from covel_desktop.ui.tools.editor import EditorDialog

            EditorDialog(workspace).open()
        case Tool.HEALTH:
            from covel_desktop.ui.tools.health import HealthDialog

            HealthDialog(workspace).open()
        case Tool.HISTORY:
            from covel_desktop.ui.tools.history import HistoryDialog

            HistoryDialog(workspace).open()
        case Tool.LAUNCH:
            from covel_desktop.ui.tools.launch import LaunchDialog

            LaunchDialog(workspace).open()
        case Tool.TEST_ALL:
            from covel_desktop.ui.tools.all_connections import TestAllDialog

            TestAllDialog(workspace).open()


def tool_button(workspace: Workspace, tool: Tool, role: str = "plain") -> Button:
    label, icon = tool.value
    return Button(tr(label), lambda: open_tool(workspace, tool), role, icon)
