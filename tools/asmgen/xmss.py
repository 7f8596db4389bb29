"""What the kernels of XMSS share, whatever their hash: the numbers of RFC 8391, and the L-tree."""

from collections.abc import Callable, Sequence

from asmgen.assembler import Assembler, Mem, Reg

DOMAIN_F, DOMAIN_H, DOMAIN_PRF = 0, 1, 3  # section 5.1
KEY, FIRST_MASK, SECOND_MASK = range(3)  # the values of keyAndMask
TYPE_OTS, TYPE_L_TREE = 0, 1  # section 2.5
CHECKSUM_CHAINS = 3  # len_2, for w = 16


def l_tree_height(n: int) -> int:
    """For w = 16. It is also the most nodes that `write_l_tree` holds at once."""
    return (2 * n + CHECKSUM_CHAINS).bit_length()


def write_l_tree(
    asm: Assembler,
    registers: Sequence[Reg],
    variables: Sequence[Mem],
    parent: str,
    run_chain: Callable[[], None],
    push: Callable[[], None],
    pop: Callable[[], None],
) -> None:
    """Algorithm 8 as treehash, like hbs_xmss_l_tree in common/xmss/suite.c.

    `run_chain` makes a chain's end the current node, and at the end that node is the root. `push`
    puts it on the treehash stack. `pop` takes its left sibling from there, and the subroutine
    `parent` replaces the two by their parent.

    The registers are low ones: three in which `parent` takes the address's type, height and index,
    which `push` and `pop` preserve, and a spare. The variables are the chain's number, a word that
    starts at zero; the count of chains, a byte; and a spare byte.
    """
    type_, height, index, next_height = registers
    chain_slot, count_slot, height_slot = variables
    chain, count = type_, height

    asm.label(".Lnext_chain", aligned=True)
    run_chain()
    asm.movs(height, 0)
    asm.label(".Lclimb")
    asm.ldr(chain, chain_slot)
    asm.adds(next_height, height, 1)
    asm.lsrs(index, chain, next_height, note="the parent's index; a right child sets the carry")
    asm.bcc(".Lleft_child")
    asm.strb(next_height, height_slot)
    asm.movs(type_, TYPE_L_TREE)
    pop()
    asm.bl(parent)
    asm.ldrb(height, height_slot)
    asm.b(".Lclimb")

    asm.label(".Lleft_child")
    asm.ldrb(count, count_slot)
    asm.adds(chain, chain, 1)
    asm.cmp(chain, count)
    asm.beq(".Lno_sibling")
    push()
    asm.str(chain, chain_slot)
    asm.b(".Lnext_chain")

    asm.label(".Lno_sibling")
    asm.mov(height, next_height, note="the last node of a row moves up unchanged")
    asm.cmp(index, 0)
    asm.bne(".Lclimb")
