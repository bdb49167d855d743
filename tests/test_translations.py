import ast
import importlib.util
import string
from pathlib import Path

import polib

from covel_desktop import i18n
from covel_desktop.__main__ import main

ROOT = Path(__file__).parents[1]
spec = importlib.util.spec_from_file_location("translations", ROOT / "packaging/translations.py")
translations = importlib.util.module_from_spec(spec)
spec.loader.exec_module(translations)
CATALOGUE = polib.pofile(str(translations.CATALOGUE))


def placeholders(text):
    return {(name, form) for _, name, form, _ in string.Formatter().parse(text) if name}


def test_every_message_is_translated_and_none_is_left_over():
    assert {e.msgid for e in CATALOGUE.translated_entries()} == set(translations.source_messages())


def test_compiled_catalogue_is_in_step():
    assert translations.CATALOGUE.with_suffix(".mo").read_bytes() == CATALOGUE.to_binary()


def test_translations_keep_their_placeholders():
    for entry in CATALOGUE:
        chinese = entry.msgstr or entry.msgstr_plural[0]
        assert placeholders(chinese) == placeholders(entry.msgid), entry.msgid


def test_no_widget_is_given_untranslated_words():
    names = {"Covel Desktop"}
    shows_text = {"Label", "Line", "Paragraph", "Badge", "Button", "Field", "CovelError", "display"}
    for path in (ROOT / "covel_desktop").rglob("*.py"):
        for call in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(call, ast.Call) and call.args and isinstance(call.args[0], ast.Constant):
                called = getattr(call.func, "id", None) or getattr(call.func, "attr", None)
                text = call.args[0].value
                assert called not in shows_text or not text or text in names, (path, text)


def test_language_follows_the_game_before_the_system(sample, monkeypatch, capsys):
    monkeypatch.delenv("COVEL_DESKTOP_LANGUAGE")
    monkeypatch.setenv("LANGUAGE", "en_GB")
    main(["check"])
    assert "未发现问题" in capsys.readouterr().out
    assert i18n.choose_language(None) == i18n.ENGLISH
    assert i18n.choose_language("Chinese (Simplified)_China") == i18n.CHINESE
