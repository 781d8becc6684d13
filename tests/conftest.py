"""Skips what this machine cannot run, visibly; in CI a skip is a failure."""
import os
import shutil
from pathlib import Path

import pytest
from weft_paths import SHARED

SKIPPED_EXIT_STATUS = 77
skipped = []


def missing_for(item):
    marks = {mark.name for mark in item.iter_markers()}
    if "shared" in marks and not SHARED.is_dir():
        return "needs the folder ../shared"
    if marks & {"lab", "kube"} and os.geteuid() != 0:
        return "needs root"
    if "kube" in marks and not (shutil.which("micromamba") or Path("/var/cache/weft-lab/kube/complete").exists()):
        return "needs micromamba"
    if "conda" in marks and not shutil.which("micromamba"):
        return "needs micromamba"
    return None


@pytest.fixture(autouse=True)
def store(tmp_path_factory, monkeypatch):
    """The folder of the saved clusters, which is the test's own."""
    home = tmp_path_factory.mktemp("data")
    monkeypatch.setenv("XDG_DATA_HOME", str(home))
    return home / "weft/clusters"


def pytest_collection_modifyitems(items):
    for item in items:
        if reason := missing_for(item):
            item.add_marker(pytest.mark.skip(reason=reason))


def pytest_runtest_logreport(report):
    if report.skipped:
        skipped.append(report.nodeid)


def pytest_sessionfinish(session):
    if skipped and session.exitstatus == 0:
        session.exitstatus = 1 if os.environ.get("CI") else SKIPPED_EXIT_STATUS
