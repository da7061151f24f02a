"""The interactive prompt."""

import sys
from pathlib import Path

from prompt_toolkit import PromptSession
from prompt_toolkit.history import FileHistory, History, InMemoryHistory

from svmopt.ampl.lexer import TOKEN
from svmopt.ampl.session import Session
from svmopt.ampl.simple_commands import Quit
from svmopt.dat.source import Scanner, Source, SourceError
from svmopt.errors import InputError


def is_complete(text: str) -> bool:
    """Whether the lines typed so far make whole statements."""
    scanner, tokens = Scanner(Source("", text)), []
    try:
        while token := scanner.take(TOKEN):
            tokens.append(token)
    except SourceError:
        return False
    if not tokens or tokens[0] in ("include", "quit", "exit") or (tokens[0] in ("model", "data") and len(tokens) > 1):
        return True
    closes_a_block = tokens[-1] == "}" and tokens[0] in ("for", "if", "{") and ";" in tokens
    return tokens.count("{") <= tokens.count("}") and (tokens[-1] == ";" or closes_a_block)


def _history() -> History:
    path = Path.home() / ".svmopt_history"
    try:
        path.touch(mode=0o600)
    except OSError:
        return InMemoryHistory()
    return FileHistory(path)


def interact(session: Session) -> int:
    prompt: PromptSession[str] = PromptSession(history=_history())
    print("svmopt's AMPL prompt. Try `include runs/svm.run;`, and leave with `quit;`.")
    text = ""
    while True:
        try:
            text += prompt.prompt("ampl" + " data" * session.in_data + ("? " if text else ": ")) + "\n"
            if is_complete(text):
                typed, text = text, ""
                session.run(Source("input", typed))
                session.streams.discard_earlier_files()
        except InputError as error:
            print(error, file=sys.stderr)
        except KeyboardInterrupt:
            text = ""
        except (EOFError, Quit) as stop:
            session.close()
            return getattr(stop, "code", 0)
