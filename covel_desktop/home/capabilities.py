"""Covel's words for what a model can do."""

from covel_desktop.i18n import mark

INPUTS = ("text", "image", "audio", "video", "file")
OUTPUTS = ("text", "image", "audio", "video", "embedding", "evaluation")
MEDIA_OUTPUT_BY_TAG = {
    "image": "image",
    "embedding": "embedding",
    "audio": "audio",
    "speech": "audio",
    "music": "audio",
}
FEATURES = {
    "function_calling": mark("Tool calls"),
    "structured_output": mark("Structured output"),
    "streaming": mark("Streaming"),
    "reasoning": mark("Reasoning"),
    "vision": mark("Vision"),
    "prompt_caching": mark("Prompt caching"),
    "web_search": mark("Web search"),
    "computer_use": mark("Computer use"),
}
EFFORTS = {
    "provider-default": mark("Provider's default"),
    "disabled": mark("Thinking off"),
    "automatic": mark("Thinking on"),
    "none": mark("No reasoning"),
    "minimal": mark("Minimal"),
    "low": mark("Low"),
    "medium": mark("Medium"),
    "high": mark("High"),
    "xhigh": mark("Very high"),
    "max": mark("Maximum"),
}
KIND_LABELS = {
    "text": mark("Text"),
    "evaluation": mark("Evaluation"),
    "image": mark("Image"),
    "embedding": mark("Embedding"),
    "speech": mark("Speech"),
    "music": mark("Music"),
    "transcription": mark("Transcription"),
    "audio": mark("Audio"),
    "video": mark("Video"),
    "file": mark("Files"),
}
"""For tags, inputs and outputs alike."""
