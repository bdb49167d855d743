"""A screen with a searchable list beside the details of what is selected."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from covel_desktop.i18n import tr
from covel_desktop.ui.theme import LARGE
from covel_desktop.ui.widgets.home_banner import HomeBanner
from covel_desktop.ui.widgets.inputs import SearchInput
from covel_desktop.ui.widgets.item_list import ItemList, ItemRow
from covel_desktop.ui.widgets.layout import Item, Scroller, column, fill, row
from covel_desktop.ui.widgets.notices import EmptyState
from covel_desktop.ui.widgets.page import Page


class ListPage(Page):
    def lay_out(
        self,
        items: ItemList,
        search: SearchInput,
        details: QWidget,
        *,
        notices: tuple[Item, ...] = (),
        filters: tuple[Item, ...] = (),
    ) -> None:
        self.can_edit = True
        self._shown = ""
        self._items = items
        self._search = search
        self._trouble = HomeBanner(self.workspace)
        self._right = details
        self._nothing = Scroller(
            EmptyState("search", tr("Nothing matches"), tr("Try another word."))
        )
        self._nothing.hide()
        # The details follow a frame behind the list, so that typing stays smooth.
        self._catch_up = QTimer(self, singleShot=True, interval=8)
        self._catch_up.timeout.connect(self._show_selected)
        left = QWidget()
        left.setFixedWidth(224)
        column(search, *filters, items, on=left)
        fill(
            self.body,
            self._trouble,
            *notices,
            (row(left, (details, 1), (self._nothing, 1), gap=LARGE), 1),
        )
        QShortcut(QKeySequence("Ctrl+F"), self).activated.connect(search.setFocus)
        search.textChanged.connect(self.refilter)
        items.currentRowChanged.connect(self._switch, Qt.ConnectionType.QueuedConnection)

    def rows(self) -> list[ItemRow]:
        """Those that the search lets through."""
        raise NotImplementedError

    def show_details(self, key: str, *, is_another: bool) -> None:
        raise NotImplementedError

    def redraw(self) -> None:
        self.can_edit = self._trouble.describe()
        self._show_rows(self._shown)

    def refilter(self) -> None:
        self._items.display(self.rows(), self._shown)
        self._catch_up.start()

    def select(self, key: str) -> None:
        self._search.clear()
        self._show_rows(key)

    def _show_rows(self, selected: str | None) -> None:
        self._items.display(self.rows(), selected)
        self._show_selected()

    def _switch(self) -> None:
        wanted = self._items.selected()
        self._show_rows(wanted if self.finish_editing() else self._shown)

    def _show_selected(self) -> None:
        key = self._items.selected()
        self._right.setVisible(key is not None)
        self._nothing.setVisible(key is None)
        if key is not None:
            is_another, self._shown = key != self._shown, key
            self.show_details(key, is_another=is_another)
