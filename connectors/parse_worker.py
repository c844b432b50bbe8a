"""The process that parses files. It reads pickled requests, and answers each with a Document or an error."""

import faulthandler
import os
import pickle
import signal
import sys
import threading
from pathlib import Path

import psutil

from ..core.documents import Document, ReadOptions
from ..core.errors import GroundwellError, Unreadable
from . import formats
from .parsing import MAX_CHARACTERS, damaged

# The parent enforces the time limit. A worker that has lost it, and is stuck in native code, ends this much later.
ORPHAN_SECONDS = 5


def parse(path: Path, options: ReadOptions) -> Document | Exception:
    """Errors are rebuilt, since a library's own may not survive pickling."""
    try:
        document = formats.read(path, options)
    except GroundwellError as error:
        return error
    except OSError as error:
        return OSError(error.errno, error.strerror) if error.errno else damaged(error)
    except Exception as error:
        return damaged(error)
    if sum(len(block.text) for block in document.blocks) > MAX_CHARACTERS:
        return Unreadable(f"It holds more than the limit of {MAX_CHARACTERS:,} characters. Split it, or exclude it.")
    return document


def _end_with(parent: psutil.Process) -> None:
    parent.wait()
    os._exit(0)


def main() -> None:
    threading.Thread(target=_end_with, args=(psutil.Process(os.getppid()),), daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with os.fdopen(os.dup(1), "wb") as replies, open(os.devnull, "w") as nowhere:
        # Native parsers print what they like.
        os.dup2(nowhere.fileno(), 1)
        os.dup2(nowhere.fileno(), 2)
        replies.write(b"!")
        replies.flush()
        while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
            path, options, seconds = pickle.load(sys.stdin.buffer)
            faulthandler.dump_traceback_later(seconds + ORPHAN_SECONDS, exit=True, file=nowhere)
            reply = parse(path, options)
            faulthandler.cancel_dump_traceback_later()
            pickle.dump(reply, replies)
            replies.flush()


if __name__ == "__main__":
    main()
