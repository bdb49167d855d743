"""Covel's words for what a model can do."""

INPUTS = ("text", "image", "audio", "video", "file")
OUTPUTS = ("text", "image", "audio", "video", "embedding", "evaluation")
FEATURES = (
    "function_calling", "structured_output", "streaming", "reasoning",
    "vision", "prompt_caching", "web_search", "computer_use",
)  # fmt: skip
EFFORTS = (
    "provider-default", "disabled", "automatic", "none", "minimal",
    "low", "medium", "high", "xhigh", "max",
)  # fmt: skip
