"""Seeds, builds and runs the fuzzers. `make fuzz` calls this; findings go to build/fuzz/."""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

from hbsm4 import catalog, native
from hbsm4.catalog import header
from hbsm4.keys.formats import der
from hbsm4.native import library
from support import containers, saved

HERE = Path(__file__).parent
OUT = Path("build/fuzz")
MESSAGE = b"a message"
SCHEMES = [
    "lms-sha256-h5-w2",
    "lms-shake256_192-h5-w1",
    "lms-gimli-h5-w1",
    "hss-sha256_192-h5-w2-h10-w1-h5-w2",
    "xmss-sha256-h10",
    "xmss-keccak800r12-h4-simple",
    "xmssmt-sha256_192-h20-d2",
    "slh-dsa-sha2-128s",
    "slh-dsa-shake-128f",
    "ecdsa-p256",
    "sphincs256",
]


def samples():
    for scheme in map(catalog.parse, SCHEMES):
        made = native.samples(scheme, [MESSAGE])
        yield scheme, made.public_key, made.signatures[0]


def corpus(name, inputs):
    folder = OUT / name
    folder.mkdir(parents=True, exist_ok=True)
    for number, content in enumerate(inputs):
        (folder / f"seed-{number}").write_bytes(content)
    return folder


def readers():
    inputs = []
    for scheme, key, signature in samples():
        inputs += [key, signature[:3000]]
        if oid := der.oid_of(scheme):
            inputs += [der.write_key(oid, key), saved.certificate(der.write_key(oid, key))]
    inputs += [form(inputs[0]).encode() for form in saved.TEXT_FORMS.values()]
    inputs += [encode(saved.pem(inputs[2])) for encode in saved.ENCODINGS.values()]
    inputs.append(der.write_ecdsa_signature(bytes(range(100, 164))))
    key, signature = inputs[0], inputs[1][:12].ljust(200, b"s")
    inputs += containers.of_every_kind(lambda _: signature, MESSAGE, key).values()
    inputs += [containers.key_store(key, key, room=64), b"\xa2\x01\x05\x20\x58\x3c" + key]
    inputs.append(b'{"kty": "AKP", "alg": "SLH-DSA-SHA2-128s", "pub": "%b"}' % (b"A" * 43))
    return [sys.executable, HERE / "readers.py", corpus("readers", inputs)]


def verifiers():
    compiler = os.environ.get("FUZZ_CC", "clang")
    if not shutil.which(compiler):
        sys.exit(f"{compiler} is missing; install clang with libFuzzer, or set FUZZ_CC")
    declarations, sets, genuine, inputs = set(), [], [], []
    for number, (scheme, key, signature) in enumerate(samples()):
        symbols = header.symbols(scheme).items()
        declarations |= {f"extern const hbs_{kind} {name};" for kind, name in symbols}
        sets.append("{" + ", ".join(header.set_initialiser(scheme, "NULL")) + "},")
        body = len(key).to_bytes(2) + bytes([len(MESSAGE)]) + key + MESSAGE + signature
        genuine.append('{"' + "".join(f"\\x{byte:02x}" for byte in body) + f'", {len(body)}}},')
        inputs.append(bytes([number, 100]) + body)
    folder = corpus("verifiers", inputs)
    lines = ['#include "hbs/set.h"', *sorted(declarations)]
    lines += ["static const hbs_set sets[] = {", *sets, "};"]
    lines += ["static const struct { const char *bytes; size_t length; } genuine[] = {"]
    (OUT / "fuzz_sets.h").write_text("\n".join([*lines, *genuine, "};\n"]))

    # Coverage of the hashes would teach the fuzzer nothing, and slow it tenfold.
    (OUT / "uncovered.txt").write_text("src:*/common/hash/*\nsrc:*/common/ecdsa/number.c\n")
    flags = ["-O1", "-g", "-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all"]
    flags += [f"-fsanitize-coverage-ignorelist={OUT}/uncovered.txt", f"-I{OUT}", *library.INCLUDES]
    sources = [HERE / "verifiers.c", *library.sources()]
    command = [compiler, *flags, *sources, "-o", OUT / "verifiers.bin"]
    if subprocess.run(command, check=False).returncode:
        sys.exit(f"{compiler} failed; if it lacks libclang_rt, Debian has that in libclang-rt-dev")
    return [OUT / "verifiers.bin", folder]


def main():
    targets = {"readers": readers, "verifiers": verifiers}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seconds", type=int)
    parser.add_argument("target", choices=targets)
    args = parser.parse_args()
    limits = [f"-max_total_time={args.seconds}", "-timeout=20", f"-artifact_prefix={OUT}/"]
    return subprocess.run([*targets[args.target](), *limits], check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
