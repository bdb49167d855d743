"""Bring the Chinese catalogue in step with the source, compile it, and list what it lacks."""

import sys
from pathlib import Path

import polib
from babel.messages.extract import extract_from_dir

ROOT = Path(__file__).resolve().parents[1]
CATALOGUE = ROOT / "resources" / "translations" / "zh_CN.po"


def source_messages() -> dict[str, str]:
    """Each message with its plural form, or with "" if it has none."""
    found = extract_from_dir(
        ROOT / "covel_desktop", keywords={"tr": None, "mark": None, "tr_count": (1, 2)}
    )
    pairs = [(text, "") if isinstance(text, str) else text for _, _, text, _, _ in found]
    return {str(pair[0]): str(pair[1]) for pair in pairs}


def main() -> int:
    catalogue = polib.pofile(str(CATALOGUE), wrapwidth=0)
    known = {entry.msgid: entry for entry in catalogue}
    catalogue[:] = [
        known.get(message)
        or polib.POEntry(
            msgid=message, msgid_plural=plural, msgstr_plural={0: ""} if plural else {}
        )
        for message, plural in source_messages().items()
    ]
    catalogue.save()
    catalogue.save_as_mofile(str(CATALOGUE.with_suffix(".mo")))
    missing = catalogue.untranslated_entries()
    for entry in missing:
        print(entry.msgid)
    return int(bool(missing))


if __name__ == "__main__":
    sys.exit(main())
