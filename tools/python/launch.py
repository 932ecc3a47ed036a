"""What `mrac plot` and `mrac report` run. The one argument is their request, as JSON.

As a script, it imports the package beside it, and nothing from the current folder.
"""

import json
import os
import signal
import sys
from typing import Any

FAILURE, BAD_INPUT, INTERRUPTED = 1, 2, 130


def leave(status: int, message: object) -> int:
    print("".join(c if c.isprintable() or c == "\n" else "?" for c in str(message)),
          file=sys.stderr)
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
    except (mrac.Error, OSError) as error:
        return leave(BAD_INPUT if isinstance(error, mrac.InputError) else FAILURE, error)
    if request["farewell"]:
        print(request["farewell"])
    return 0


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(serve(json.loads(sys.argv[1])))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
