import os
import shutil
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import platformdirs
import pytest
from hypothesis import settings

from groundwell import Assistant
from groundwell.app import service, views
from groundwell.core.models.library import Models
from groundwell.core.settings import ModelSettings
from groundwell.core.store.sql import SqlRunner

ROOT = Path(__file__).parent.parent
# These start servers or many processes, or load large libraries. Any other slow test has the marker itself.
SLOW_PLACES = (
    "agent/test_short_answers.py",
    "cluster",
    "connectors/databases",
    "connectors/formats/test_scans.py",
    "connectors/test_bad_days.py",
    "connectors/test_large_index.py",
    "connectors/test_limits.py",
    "connectors/test_team_days.py",
    "connectors/test_web.py",
    "core/test_llm_wire.py",
    "quality/test_eval.py",
    "server",
    "tools/test_no_leaks.py",
)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests run in one process, since they share its servers. So do all of the page's."""
    for item in items:
        place = item.path.parent if item.path.parent.name == "page" else item.path
        item.add_marker(pytest.mark.xdist_group(place.relative_to(ROOT).as_posix()))
        if any(item.path.is_relative_to(ROOT / "tests" / place) for place in SLOW_PLACES):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def private_user_folders(tmp_path_factory):
    """Stores and settings go to a fresh place. Only the cache of models is the user's own."""
    home = tmp_path_factory.mktemp("user")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(
            "GROUNDWELL_CACHE", os.environ.get("GROUNDWELL_CACHE") or platformdirs.user_cache_dir("groundwell")
        )
        patch.setenv("XDG_DATA_HOME", str(home / "data"))
        patch.setenv("XDG_CONFIG_HOME", str(home / "config"))
        yield


@pytest.fixture(scope="session", autouse=True)
def shared_sql_workers():
    """A worker keeps nothing of its caller's, and takes longer to start than most tests take to run."""
    runner = SqlRunner()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(views, "SqlRunner", lambda: runner)
        patch.setattr(runner, "close", lambda: None)
        yield
    runner.close()


@pytest.fixture(scope="session")
def models():
    loaded = Models(ModelSettings())
    loaded.prepare()
    for name in loaded.language_embedders.values():
        assert loaded.fetch(name, wait=True), loaded.fault_of(name)
    return loaded


@pytest.fixture(scope="session")
def open_assistant(models):
    """Assistants that share the real default models, which take seconds to load."""

    def opened(folder, **options):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(
                service, "Models", lambda given, *more: models if given == models.settings else Models(given, *more)
            )
            return Assistant(folder, **options)

    return opened


@pytest.fixture
def write(tmp_path):
    """Writes files into the test's folder, and returns the folder."""
    folder = tmp_path / "folder"
    folder.mkdir()

    def written(files):
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return folder

    return written


@pytest.fixture
def assistant_of(write, open_assistant, tmp_path):
    opened = []

    def made(files, **options):
        opened.append(open_assistant(write(files), store=tmp_path / "store", **options))
        return opened[-1]

    yield made
    for assistant in opened:
        assistant.close()


@pytest.fixture(scope="session")
def shop_folder(tmp_path_factory):
    return Path(shutil.copytree(ROOT / "examples/shop", tmp_path_factory.mktemp("examples") / "shop"))


@pytest.fixture(scope="session")
def shop(shop_folder, open_assistant):
    with open_assistant(shop_folder) as assistant:
        assistant.index()
        yield assistant


@pytest.fixture(scope="session")
def serving():
    """Runs `groundwell serve` on a free port, and gives its URL and process."""

    @contextmanager
    def served(folder, *flags):
        line = [sys.executable, "-m", "groundwell", "serve", "-d", folder, "--port", "0", *flags]
        with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as process:
            try:
                url = process.stderr.readline().split()[-1]
                threading.Thread(target=sys.stderr.writelines, args=[process.stderr], daemon=True).start()
                yield url, process
            finally:
                process.terminate()
                process.wait()

    return served


@pytest.fixture(scope="session")
def eventually():
    def waited(look, seconds=120):
        deadline = time.monotonic() + seconds
        while not (seen := look()):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        return seen

    return waited


@pytest.fixture(scope="session")
def require():
    """Skips a test for want of a program, except in CI."""

    def required(found, how):
        if not found:
            (pytest.fail if os.environ.get("CI_REQUIRE_ALL") else pytest.skip)(how)
        return found

    return required


@pytest.fixture(scope="session")
def command():
    def run(*arguments, cwd=None, typed=None, **environment):
        line = [sys.executable, "-m", "groundwell", *map(str, arguments)]
        return subprocess.run(
            line, input=typed, capture_output=True, encoding="utf-8", cwd=cwd, env=os.environ | environment
        )

    return run
