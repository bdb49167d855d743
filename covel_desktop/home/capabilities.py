"""Covel's words for what a model can do."""

INPUTS = ("text", "image", "audio", "video", "file")
OUTPUTS = ("text", "image", "audio", "video", "embedding", "evaluation")
MEDIA_OUTPUT_BY_TAG = {
    "image": "image",
    "embedding": "embedding",
    "audio": "audio",
    "speech": "audio",
    "music": "audio",
}
FEATURES = (
    "function_calling", "structured_output", "streaming", "reasoning",
    "vision", "prompt_caching", "web_search", "computer_use",
)  # fmt: skip
EFFORTS = (
    "provider-default", "disabled", "automatic", "none", "minimal",
    "low", "medium", "high", "xhigh", "max",
)  # fmt: skip
