"""What a chat model is given to do with each state: a judge's questions, or a task."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any

from covel_desktop.contract.answers import EvaluationResult, TextResult
from covel_desktop.contract.chat import ChatRequest, Format, Schema
from covel_desktop.contract.jsontext import compact_json
from covel_desktop.structured.schemas import Checker

_SCHEMA_LEAD = "Reply with one JSON object and nothing else. It must fit this JSON schema:"


class Assignment(ABC):
    def __init__(self, schema: Schema, format: Format) -> None:
        self.schema = schema
        self.format = format
        self._checker = Checker(schema)

    def request(self, state: Any) -> ChatRequest:
        asked = self._ask(state)
        if self.format is Format.SCHEMA:
            return replace(asked, schema=self.schema)
        system = f"{asked.system}\n\n{_SCHEMA_LEAD}\n{compact_json(self.schema)}".lstrip()
        return replace(asked, system=system, json_mode=self.format is Format.JSON)

    @abstractmethod
    def _ask(self, state: Any) -> ChatRequest:
        """With no word about the reply's format."""

    @abstractmethod
    def read(self, state: Any, reply: TextResult) -> EvaluationResult:
        """Raises `Rejected` unless the reply passes every check."""
