"""The one JSON document that `--json` prints."""

import json
import sys
from typing import Any


def print_json(document: Any) -> None:
    # Escapes are safe on a console of any encoding; UTF-8 is easier to read where it is expected.
    is_utf8 = (sys.stdout.encoding or "").lower() == "utf-8"
    text = json.dumps(document, ensure_ascii=not is_utf8, indent=2)
    print(text.encode(errors="backslashreplace").decode(), flush=True)
