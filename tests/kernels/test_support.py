"""The checks that every kernel test relies on can fail."""

import pytest

from asmgen.assembler import LR, Assembler, Mem, Needs, R, S
from support.kernels import Buffer, Kernel

KEPT = [*R[4:12], *S[16:]]


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    asm = Assembler("Functions that break the rules.", needs=Needs.ARMV7EM_FPU)
    for reg in [*KEPT, R[12], S[15]]:
        with asm.function(f"change_{reg}"):
            asm.emit("vmov" if reg in S else "mov", reg, R[0])
            asm.bx(LR)
    with asm.function("poke"):
        asm.strb(R[1], Mem(R[0]))
        asm.bx(LR)
    source = tmp_path_factory.mktemp("rules") / "rules.S"
    source.write_text(asm.render("a test"))
    return Kernel(source)


@pytest.mark.parametrize("reg", KEPT, ids=str)
def test_a_changed_register_is_noticed(kernel, reg):
    with pytest.raises(AssertionError, match=f"changed {reg}\\b"):
        kernel.call(f"change_{reg}", 0)


def test_scratch_registers_may_change(kernel):
    assert kernel.call("change_r12", 7).result == kernel.call("change_s15", 7).result == 7


@pytest.mark.parametrize("offset", [-1, 5])
def test_a_write_beside_a_buffer_is_noticed(kernel, offset):
    buffer = Buffer(kernel, 5)
    kernel.call("poke", buffer.fill(b"hello", misalign=3) + offset, 0)
    with pytest.raises(AssertionError, match="outside"):
        buffer.content()
