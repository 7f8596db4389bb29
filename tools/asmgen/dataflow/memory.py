"""Where a kernel keeps words between its blocks of code."""

from collections.abc import Iterable, Sequence

from asmgen.assembler import WORD_BYTES, is_immediate
from asmgen.dataflow.code import Area, Slot
from asmgen.dataflow.words import Level, Word, variable


class Memory:
    """Words that are fixed for a tree are in the table, place->prepared. Others are in the frame.

    Constants of hot code are kept in RAM too, because a load from there is cheaper than one from
    flash, and cheaper than MOVW and MOVT. They go into the table; or, for functions that run long
    enough to repay a copy at each call, into a pool in the frame, where they need no pointer.
    """

    def __init__(self, constant_words: int, pooled: bool) -> None:
        self.constant_words, self.pooled = constant_words, pooled
        self.table: dict[Word, int] = {}
        self.frame: dict[Word, Slot] = {}
        self.pool: dict[Word, Slot] = {}
        self.spill_words = 0
        self.table_pointer = variable(Level.HASH)
        self.declared = {self.table_pointer}  # the variables; all other words here are hoisted

    def new_frame(self) -> None:
        """Starts on functions that share only the table with those before them."""
        self.frame, self.pool, self.spill_words = {}, {}, 0

    def slot(self, level: Level) -> Word:
        """A new variable, which gets its value by `assign`."""
        word = variable(level)
        self.declared.add(word)
        self.keep(word)
        return word

    def annex_slot(self) -> Word:
        """Like `slot`, but for the one function of a frame that has the annex."""
        word = variable(Level.HASH)
        self.declared.add(word)
        self.frame[word] = Slot(Area.ANNEX, self.words_in(Area.ANNEX))
        return word

    def overlay(self, words: Sequence[Word], above: int) -> None:
        """Lets words share spill slots. They survive any block with at most `above` spills."""
        first = above + above % 2  # a call can be made with sp there
        self.spill_words = max(self.spill_words, first + len(words))
        for index, word in enumerate(words, first):
            self.frame[word].area, self.frame[word].index = Area.SPILLS, index
        for index, slot in enumerate(s for s in self.frame.values() if s.area == Area.NAMED):
            slot.index = index

    def keep(self, word: Word) -> None:
        if word.level <= Level.TREE:
            self.table.setdefault(word, WORD_BYTES * len(self.table))
        else:
            self.frame.setdefault(word, Slot(Area.NAMED, self.words_in(Area.NAMED)))

    def offer(self, constant: Word) -> None:
        """Keeps a constant that takes two instructions to make, if there is room."""
        kept = len(self.pool) + sum(word.level == Level.CONSTANT for word in self.table)
        one_instruction = is_immediate(constant.number) or not constant.number >> 16
        if one_instruction or kept >= self.constant_words:
            return
        if self.pooled:
            self.pool.setdefault(constant, Slot(Area.CONSTANTS, len(self.pool)))
        else:
            self.keep(constant)

    def words_in(self, area: Area) -> int:
        return sum(slot.area == area for slot in self.frame.values())

    @staticmethod
    def assign(slot: Word, value: Word) -> Word:
        """A store to a variable of the frame or the table. At most one in a block.

        The variable's old value must have no later use.
        """
        return Word("assign", (value, slot), 0, Level.HASH).now()

    def assign_each(self, slots: Iterable[Word], values: Iterable[Word]) -> list[Word]:
        return [self.assign(slot, value) for slot, value in zip(slots, values, strict=True)]

    def hoisted(self, *levels: Level) -> list[Word]:
        """The stores of all words of these levels that blocks of higher levels load."""
        return [
            Word("assign", (word, word), 0, Level.HASH, word.order)
            for word in (*self.table, *self.frame)
            if word.level in levels and word not in self.declared
        ]
