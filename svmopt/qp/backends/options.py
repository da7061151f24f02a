"""Pass-through options arrive as text; some solvers want them typed."""

import json


def typed(text: str) -> bool | int | float | str:
    try:
        value = json.loads(text.lower())
    except ValueError:
        return text
    return value if isinstance(value, bool | int | float) else text
