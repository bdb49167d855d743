"""A named change to a home, and the working copy that it is applied to."""

import copy
from collections.abc import Callable, Container
from dataclasses import dataclass
from typing import Any

from covel_desktop.contract.errors import CovelError
from covel_desktop.home.files import KEYS_ENV, LLM_TOML, SETTINGS_JSON
from covel_desktop.home.key_records import fingerprint
from covel_desktop.home.keys import Key
from covel_desktop.home.keys_file import edit_keys
from covel_desktop.home.llm_toml import default_story
from covel_desktop.home.presets import default_protocol, find_preset
from covel_desktop.home.routing import require_toml
from covel_desktop.home.settings_file import render_settings
from covel_desktop.home.settings_schema import SCHEMA_VERSION, Json
from covel_desktop.home.snapshot import Home
from covel_desktop.home.toml_editing import TomlEditor
from covel_desktop.i18n import sentences, tr


class NeedsConsent(CovelError):
    """Once the user has pressed `verb`, apply the operation again with `cause` among `agreed`."""

    def __init__(self, cause: str, advice: str, verb: str) -> None:
        super().__init__(cause, advice)
        self.verb = verb


class NeedsKeyring(CovelError):
    """The operation has to wait for the system keyring, so it must be applied asynchronously."""

    def __init__(self, variable: str) -> None:
        super().__init__(tr("Waiting for the system keyring…"))
        self.variable = variable


class Edit:
    """Changes on top of a freshly read home. Wherever None is a value, it removes the thing."""

    def __init__(self, home: Home, agreed: Container[str]) -> None:
        self.home = home
        self.agreed = agreed
        self._toml: TomlEditor | None = None
        self.entries: Json = {}
        """The entries of settings.json touched so far."""
        self.keys: dict[str, str | None] = {}
        """For keys.env, by variable name."""
        self.keyring: dict[str, str | None] = {}
        self.contents: dict[str, bytes | None] = {}
        """llm.toml or keys.env, replaced whole."""
        self.settings_document: Json | None = None
        """Replaces a settings.json that cannot be edited."""
        self.is_repair = False
        self.last_questions: list[tuple[str, str, str]] = []
        self.remarks: list[str] = []
        """What else happened, for the user to read."""

    def ask(self, cause: str, advice: str, verb: str = "") -> None:
        """Go on only if the user has agreed to exactly this."""
        if cause not in self.agreed:
            raise NeedsConsent(cause, advice, verb)

    def ask_last(self, cause: str, advice: str, verb: str) -> None:
        """Ask once the result is known to be safe, so that nobody agrees only to be refused."""
        self.last_questions.append((cause, advice, verb))

    def entry(self, name: str, empty: Any) -> Any:
        """An entry to change in place."""
        self.require_settings()
        if name not in self.entries:
            self.entries[name] = copy.deepcopy(self.home.settings.entries.get(name, empty))
        return self.entries[name]

    def require_settings(self) -> None:
        """In a rejected file, an entry could have any shape and a binding be anywhere."""
        for rejection in self.home.settings.rejections:
            raise _read_only(rejection.message)

    @property
    def toml(self) -> TomlEditor:
        if self._toml is None:
            require_toml(self.home)
            content = self.home.files[LLM_TOML].content
            self._toml = TomlEditor(content or b"")
            if content is None:
                add_default_story(self._toml, self.home)
                self.remarks.append(tr("llm.toml was created, with the game's default “story”."))
        return self._toml

    def key_value(self, key: Key) -> str:
        if value := key.value or self.home.keys.vault.seen.get(key.fingerprint):
            return value
        raise NeedsKeyring(key.variable)

    def keyring_index(self) -> dict[str, str]:
        marks = {name: key and fingerprint(name, key) for name, key in self.keyring.items()}
        return {name: m for name, m in {**self.home.keys.records.keyring, **marks}.items() if m}

    def render(self) -> dict[str, bytes | None]:
        """The new content of each file that changes."""
        contents = dict(self.contents)
        if self._toml:
            contents[LLM_TOML] = self._toml.content()
        if keys := {n: k for n, k in self.keys.items() if k != self.home.keys_file.keys.get(n)}:
            contents[KEYS_ENV] = self._render_keys(keys)
        if settings := self._render_settings():
            contents[SETTINGS_JSON] = settings
        for name in contents:
            file = self.home.files[name]
            if file.unusable and file.content is None:
                raise _read_only(file.error(file.unusable).message)
        return {n: new for n, new in contents.items() if new != self.home.files[n].content}

    def _render_keys(self, keys: dict[str, str | None]) -> bytes:
        file = self.home.files[KEYS_ENV]
        if file.unusable:
            raise _read_only(file.error(file.unusable).message)
        return edit_keys(file.content or b"", keys)

    def _render_settings(self) -> bytes | None:
        settings = self.home.settings
        if self.settings_document and settings.document["schemaVersion"] == SCHEMA_VERSION:
            return render_settings(self.settings_document, self.settings_document["entries"])
        changed = {
            name: value
            for name, value in self.entries.items()
            if value != settings.entries.get(name) and (value or name in settings.entries)
        }
        if not changed and not self.settings_document:
            return None
        if reason := why_settings_are_locked(self.home):
            raise CovelError(reason)
        entries = {
            name: value
            for name, value in (settings.entries | changed).items()
            if value is not None or name not in changed
        }
        return render_settings(settings.document, entries)


@dataclass(frozen=True)
class Operation:
    description: str
    """What it did, in the past tense."""
    apply: Callable[[Edit], object]
    goes_back: bool = False
    """It returns to an earlier state, whose lapses and kinds of purpose need no new consent."""


def add_default_story(editor: TomlEditor, home: Home) -> None:
    """Any llm.toml at all takes the game's default away, so a new one starts with it."""
    story = default_story(home.variables)
    preset = find_preset(story.provider)
    fields = {
        "provider": story.provider,
        "model": story.model,
        "baseUrl": preset.base_url if preset else story.base_url,
        "protocol": default_protocol(story.provider),
    }
    editor.add_table(("covel", "story"), fields)


def why_settings_are_locked(home: Home) -> str | None:
    """We never save over a settings.json that the game rejects, or that we could not keep whole."""
    problems = [*home.settings.rejections, *home.settings.warnings]
    return _read_only(problems[0].message).message if problems else None


def _read_only(reason: str) -> CovelError:
    return CovelError(sentences(reason, tr("This app leaves the file untouched meanwhile.")))
