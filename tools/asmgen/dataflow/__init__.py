"""A small compiler for straight-line Thumb-2.

A generator states expressions (SHA-2), or lists instructions in order (Keccak, P-256). Listed
instructions skip the first three modules here.

words       builds the expressions, folds constants, and knows how often each value changes
memory      keeps what changes rarely, for the code that runs often
lower       picks instructions
code        holds instructions on any number of registers, and has methods that append them
spill       decides which values leave the registers
pipeline    moves loads and stores to where they take the fewest cycles
colour      names the registers
write       picks encodings, and writes a block out
kernel      joins the passes, and writes whole functions
"""
