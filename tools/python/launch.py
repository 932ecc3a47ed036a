"""What `mrac plot` and `mrac report` run. The one argument is their request, as JSON.

As a script, it imports the package beside it, and nothing from the current folder.
"""

import json
import os
import signal
import sys
import warnings
from typing import Any

FAILURE, BAD_INPUT, INTERRUPTED = 1, 2, 130


def say(message: object, *_: Any, **__: Any) -> None:
    print("".join(c if c.isprintable() or c == "\n" else "?" for c in str(message)),
          file=sys.stderr)


def leave(status: int, message: object) -> int:
    say(message)
    return status


def serve(request: dict[str, Any]) -> int:
    try:
        import matplotlib  # noqa: F401
        import mrac
    except ImportError as error:
        return leave(FAILURE, f"{sys.executable}: {error}\n{request['advice']}")
    os.environ["MRAC_COMMAND"] = request["executable"]
    try:
        getattr(mrac, request["command"])(**request["arguments"])
    except OSError as error:
        return leave(FAILURE, f"{error.filename or request['arguments']['output']}: "
                              f"{error.strerror or error}")
    except mrac.Error as error:
        return leave(BAD_INPUT if isinstance(error, mrac.InputError) else FAILURE, error)
    if request["farewell"]:
        print(request["farewell"])
    return 0


if __name__ == "__main__":
    warnings.showwarning = say  # such as of a letter that the font lacks; without the source line
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(serve(json.loads(sys.argv[1])))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
