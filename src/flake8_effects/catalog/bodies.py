"""The string fields of a request body or a message that is given as text."""

import re

_FORM_FIELD = re.compile(r"(?:^|&)([\w.-]++)=([^&]*+)")


def fields_of(text: str) -> dict[str, str]:
    """The top-level string fields of a JSON object or a form; nothing for other text."""
    if not text.lstrip().startswith("{"):
        return dict(_FORM_FIELD.findall(text))
    import json

    try:
        parsed = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        # A hole outside quotes spoils the JSON, but not the fields beside it.
        return dict(re.findall(r'"(\w++)"\s*+:\s*+"([^"\\]*+)"', text)[::-1])
    return {key: value for key, value in parsed.items() if isinstance(value, str)}
