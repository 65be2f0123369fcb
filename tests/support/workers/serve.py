"""The loop of a worker: pickled calls on standard input, pickled answers on standard output."""

import os
import pickle
import sys
from collections.abc import Callable


def serve(make_engine: Callable[[], object]) -> None:
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    # What the engine prints must not land among the answers.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    engine = make_engine()
    while True:
        try:
            method, arguments = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        try:
            answer = (True, getattr(engine, method)(*arguments))
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # a panic in Rust is no Exception
            answer = (False, f"{type(error).__name__}: {error}"[:2000])
        pickle.dump(answer, answers)
        answers.flush()
