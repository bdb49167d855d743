"""A relay that was killed, and left the game pointing at it."""

from covel_desktop.health.repairs.repair import Repair
from covel_desktop.home.editing import why_settings_are_locked
from covel_desktop.home.files import SETTINGS_JSON
from covel_desktop.home.operations.trial import restore
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import tr


def find_repair(home: Home) -> Repair | None:
    if why_settings_are_locked(home):
        return None
    remedy = tr("Put back the settings from before the trial.")
    return Repair(remedy, home.files[SETTINGS_JSON], restore().apply)
