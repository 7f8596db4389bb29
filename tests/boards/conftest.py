import os

import pytest

from hbsm4 import build
from hbsm4.simulator.virtual import VirtualBoard
from hbsm4.targets import listener
from hbsm4.targets.flashers import Flasher
from hbsm4.targets.hardware import find_board


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """A folder at the front of the PATH."""
    folder = tmp_path / "programs"
    folder.mkdir()
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    return folder


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """A virtual board on a busy computer is slower than a real one."""
    monkeypatch.setattr(listener, "START_SECONDS", 300)


@pytest.fixture
def plug_in(monkeypatch):
    """Plugs in a virtual board, which the product takes for a real one: only flashing is faked."""
    boards, built, make = [], [], build.image

    def remembering(*arguments):
        built.append(make(*arguments))
        return built[-1]

    def plug(name, part=None):
        boards.append(VirtualBoard(part or find_board(name).part))
        return boards[-1]

    monkeypatch.setattr(build, "image", remembering)
    monkeypatch.setattr(Flasher, "locate", lambda flasher: flasher.program)
    monkeypatch.setattr(Flasher, "write", lambda _, __, image: boards[-1].flash(built[-1], image))
    yield plug
    for board in boards:
        board.__exit__()
