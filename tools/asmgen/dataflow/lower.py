"""From expressions to instructions."""

from collections.abc import Iterable, Sequence

from asmgen.assembler import is_immediate
from asmgen.dataflow.code import Code, Op, Value
from asmgen.dataflow.memory import Memory
from asmgen.dataflow.words import ONE, SHIFTS, Level, Word

FLEXIBLE = ("add", "sub", "subs", "cmp", "and", "bic", "eor")
"""Instructions whose last operand may be shifted, or be an immediate."""

LONG_MULTIPLIES = ("umull", "umlal", "umaal")


class Lowering:
    """Emits the words of one level. It finds those of lower levels in memory."""

    def __init__(self, memory: Memory, level: Level, umaal: bool, refetch: int) -> None:
        self.memory, self.level, self.umaal, self.refetch = memory, level, umaal, refetch
        self.hot = False
        self.table_pointer = memory.table_pointer
        self.code = Code()
        self.ops = self.code.ops
        self.values: dict[Word, Value] = {}
        self.fetched: dict[Word, tuple[Value, int]] = {}

    def run(self, inputs: Sequence[Word], outputs: Sequence[Word], effects: Sequence[Word]) -> Code:
        for word in inputs:
            declared = self.memory.frame.get(word) if word in self.memory.declared else None
            self.values[word] = Value(word.number if word.level == Level.CONSTANT else declared)
        entry = [self.values[word] for word in inputs]
        ordered = [word for word in self.reachable([*outputs, *effects]) if word.order is not None]
        for word in sorted(ordered, key=lambda word: (word.order, word.op == "assign")):
            self.value(word)
        for word in effects:
            self.value(word)
        return Code(entry, self.ops, [self.value(word) for word in outputs])

    def reachable(self, roots: Iterable[Word]) -> list[Word]:
        seen: dict[Word, None] = {}
        pending = list(roots)
        while pending:
            word = pending.pop()
            if word not in seen and word.level >= self.level:
                seen[word] = None
                pending += word.args
        return list(seen)

    def value(self, word: Word) -> Value:
        if word in self.values:
            return self.values[word]
        memory = self.memory
        if word.level == Level.CONSTANT and self.hot:
            memory.offer(word)
        elif Level.CONSTANT < word.level < self.level or word is memory.table_pointer:
            memory.keep(word)
        if word in memory.table and (self.level > Level.TREE or word in memory.declared):
            return self.fetch(word, self.table_pointer, memory.table[word])
        if word.level == Level.CONSTANT:
            value = Value(memory.pool.get(word, word.number))
        elif word.level < self.level or word.op == "variable":
            value = Value(memory.frame[word])
        elif word.op == "ldr":
            return self.fetch(word, word.args[0], word.number)
        else:
            value = self.compute(word)
        self.values[word] = value
        return value

    def fetch(self, word: Word, base: Word, offset: int) -> Value:
        value, position = self.fetched.get(word, (None, 0))
        if value is None or len(self.ops) - position > self.refetch:
            value = self.code.load(self.value(base), offset)
        self.fetched[word] = value, len(self.ops)
        return value

    def operands(self, words: Sequence[Word]) -> list[Value]:
        """Computes first and fetches last, so that fetched words wait in no register."""
        for word in words:
            if word.level >= self.level and word.op not in ("ldr", "variable"):
                self.value(word)
        return [self.value(word) for word in words]

    def emit(self, op: Op) -> Value:
        self.ops.append(op)
        return op.outs[0] if op.outs else Value()

    def compute(self, word: Word) -> Value:
        mnemonic, args = word.op, word.args
        if mnemonic == "assign":
            return self.assign(*args)
        if mnemonic == "str":
            return self.emit(Op("str", [], self.operands(args), address=word.number))
        if mnemonic == "add3":
            return self.add3(args)
        if mnemonic == "mark":
            value = self.value(args[0])
            self.emit(Op("mark", [], []))
            return value
        if mnemonic == "high":
            low = self.value(args[0])
            return next(op.outs[1] for op in reversed(self.ops) if low in op.outs)
        if mnemonic in LONG_MULTIPLIES:
            return self.code.multiply_long(mnemonic, *self.operands(args))[0]
        if mnemonic in SHIFTS:
            return self.code.compute(mnemonic, *self.operands(args), immediate=word.number)
        op = Op(mnemonic, [] if mnemonic == "cmp" else [Value()], [])
        last = args[-1]
        if mnemonic in FLEXIBLE and last.op in SHIFTS and last.level >= self.level:
            args, op.shift = (*args[:-1], last.args[0]), (last.op, last.number)
        elif mnemonic in FLEXIBLE and last.level == Level.CONSTANT and is_immediate(last.number):
            args, op.immediate = args[:-1], last.number
        op.ins = self.operands(args)
        return self.emit(op)

    def assign(self, word: Word, target: Word) -> Value:
        if target in self.memory.table:
            ins = self.operands([word, self.table_pointer])
            return self.emit(Op("str", [], ins, address=self.memory.table[target]))
        slot = self.memory.frame[target]
        return self.emit(Op("str", [], [self.value(word)], address=slot, final=True))

    def add3(self, terms: Sequence[Word]) -> Value:
        """With a multiplier of one, UMAAL adds three registers. Its high result is thrown away."""
        if self.umaal:
            return self.code.multiply_long("add3", *self.operands([*terms, ONE]))[0]
        partial = self.code.compute("add", *self.operands(terms[:2]))
        return self.code.compute("add", partial, self.value(terms[2]))
