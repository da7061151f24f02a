"""The one exception that means "your input needs mending", as opposed to a fault of ours."""


class InputError(ValueError):
    """Bad input. The message names the cause, and the command line shows it without a traceback."""


def missing_extra(what: str, extra: str) -> InputError:
    package = {"ipopt": "casadi", "sklearn": "scikit-learn", "dask": "distributed"}[extra]
    return InputError(f'{what} needs an extra: pip install ".[{extra}]" in the svmopt folder, or pip install {package}')


def did_you_mean(name: str, known: list[str]) -> str:
    """A suggestion to append to a message, or nothing when no name is near."""
    import difflib

    by_lower_case = {candidate.lower(): candidate for candidate in known}
    near = difflib.get_close_matches(name.lower(), by_lower_case, n=1)
    return f"; did you mean {by_lower_case[near[0]]}?" if near else ""
