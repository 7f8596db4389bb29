"""Keeps tests out of the user's state folder, and decides which may be skipped.

A test marked `needs("PROGRAM")` is skipped where that program is not installed. CI runs the tests
with every tool and --no-skips, and again with no optional tool and --few-skips. With
--once-passed, a test marked `once` that has passed in the one run is left out of the other.
"""

import os
import shutil
import signal
from pathlib import Path

import pytest

# Only the test of libopencm3 builds with it. Workers inherit the new name.
if "OPENCM3_DIR" in os.environ:
    os.environ["TESTED_OPENCM3_DIR"] = os.environ.pop("OPENCM3_DIR")


def pytest_configure():
    """A shell starts background jobs with Ctrl-C ignored, and some tests send it."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def _state_folder(tmp_path_factory):
    """Subprocesses inherit it, unless a test gives them an environment from scratch."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HBSM4_STATE", str(tmp_path_factory.mktemp("state")))
        yield


def pytest_addoption(parser):
    parser.addoption("--once-passed", type=Path, help="a file that lists such tests, and gets more")
    parser.addoption("--no-skips", action="store_true", help="a skipped test fails")
    parser.addoption(
        "--few-skips",
        action="store_true",
        help="fail if more than a tenth of the tests skip, besides those that need ../shared",
    )


def pytest_collection_modifyitems(config, items):
    if (listed := config.getoption("--once-passed")) and listed.exists():
        passed = set(listed.read_text().splitlines())
        items[:] = [item for item in items if item.nodeid not in passed]
    for item in items:
        for marker in item.iter_markers("needs"):
            for program in marker.args:
                if shutil.which(program) is None:
                    item.add_marker(pytest.mark.skip(reason=f"{program} is not installed"))


def refuse_skip(node, report):
    excused = hasattr(report, "wasxfail") or node.get_closest_marker("may_skip")
    if report.skipped and node.config.getoption("--no-skips") and not excused:
        report.outcome = "failed"
        report.longrepr = f"no test may be skipped here. {report.longrepr[2]}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item):
    return refuse_skip(item, (yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return refuse_skip(collector, (yield))


def pytest_sessionfinish(session):
    if hasattr(session.config, "workerinput"):
        return
    terminal = session.config.pluginmanager.get_plugin("terminalreporter")
    if listed := session.config.getoption("--once-passed"):
        with listed.open("a") as file:
            passed = terminal.stats.get("passed", [])
            file.writelines(f"{report.nodeid}\n" for report in passed if "once" in report.keywords)
    if not session.config.getoption("--few-skips"):
        return
    reasons = [report.longrepr[2] for report in terminal.stats.get("skipped", [])]
    skipped = sum("../shared" not in reason for reason in reasons)
    if 10 * skipped > session.testscollected:
        terminal.write_line(
            f"\n{skipped} of {session.testscollected} tests were skipped, and only a tenth may be"
        )
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
