"""A module for each text protocol."""

from covel_desktop.contract import protocols
from covel_desktop.serve.simulator.text import anthropic, chat, google, responses
from covel_desktop.serve.simulator.text.wire import TextWire

WIRES: dict[protocols.Protocol, TextWire] = {
    protocols.OPENAI_CHAT: chat,
    protocols.OPENAI_RESPONSES: responses,
    protocols.ANTHROPIC_MESSAGES: anthropic,
    protocols.GOOGLE_GEMINI: google,
}
