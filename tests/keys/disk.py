"""Runs commands on the failing disk of disk.c, each in a fork of this process, which stays warm.

A request and its answer are a line of JSON each.
"""

import ctypes
import json
import os
import sys
import tempfile
from dataclasses import replace

from hbsm4 import cli, files
from hbsm4.cli import adopt, keygen, sign, split  # noqa: F401
from hbsm4.keys import ledger, private
from hbsm4.native import library

FIRED, CUT = 64, 63
"""The exit status has the first bit if the failure came, and is the second after a power cut."""


def make_careless(fault):
    def save(self, core, beyond):
        self.record = replace(self.record, core=core)
        files.write_at(self._descriptor, self.record.encode() * 2, 0)

    def run(self, statement, *values, run=ledger.Entry._run):
        return run(self, statement.replace("EXTRA", "FULL"), *values)

    if fault == "the key is not synced":
        private.KeyFile.save = save
    elif fault == "the key is not saved":
        private.KeyFile.save = lambda *_, **__: None
    elif fault == "the commit is not synced":
        ledger.Entry._run = run


def serve(folder, state, fail_at, is_power_cut, fault, words):
    os.chdir(folder)
    os.environ["HBSM4_STATE"] = state
    make_careless(fault)
    disk = ctypes.CDLL(None)

    def setting(name):
        return ctypes.c_int.in_dll(disk, f"disk_{name}")

    setting("steps_left").value, setting("is_power_cut").value = fail_at, is_power_cut
    setting("cut_status").value, setting("armed").value = FIRED | CUT, True
    code = cli.main(words)
    if is_power_cut:  # it comes right after the command, then
        setting("cut_status").value = code
        disk.disk_cut()
    os._exit(code | FIRED * (setting("steps_left").value < 0))


if __name__ == "__main__":
    library.load()
    for line in sys.stdin:
        with tempfile.TemporaryFile("w+") as said:
            if not (child := os.fork()):
                for descriptor in (1, 2):
                    os.dup2(said.fileno(), descriptor)
                serve(*json.loads(line))
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            said.seek(0)
            code = None if status == FIRED | CUT else status & ~FIRED
            print(json.dumps([bool(status & FIRED), code, said.read()]), flush=True)
