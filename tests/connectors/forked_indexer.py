"""Indexes in a forked child for each line of JSON that it is given, so that the imports are paid for once.

A line gives `folder` and `store`, and may give `kill_after` (seconds) or `file_limit` (bytes). The reply gives the
child's exit status and how long it ran. Status 7 is an error that groundwell raised on purpose.
"""

import json
import os
import resource
import signal
import sys
import time
import traceback
import warnings
from pathlib import Path

from word_models import WordModels

from groundwell import GroundwellError
from groundwell.app import service
from groundwell.connectors import sync, vectors
from groundwell.connectors.formats import delimited, markdown  # noqa: F401
from groundwell.core.store.engine import load_engine


def index(job):
    if limit := job.get("file_limit"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    try:
        service.Service(Path(job["folder"]), Path(job["store"])).index(None)
    except GroundwellError:
        return 7
    except BaseException:
        traceback.print_exc()
        return 1
    return 0


warnings.filterwarnings("ignore", "lancedb fork")
service.Models = WordModels
# Several commits, even for a small folder.
sync.COMMIT_PASSAGES, vectors.STEP_PASSAGES, vectors.COMMIT_SECONDS = 10, 10, 0
load_engine()
for line in sys.stdin:
    job, started = json.loads(line), time.monotonic()
    if not (child := os.fork()):
        os._exit(index(job))
    if "kill_after" in job:
        time.sleep(job["kill_after"])
        os.kill(child, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    print(json.dumps([status, time.monotonic() - started]), flush=True)
