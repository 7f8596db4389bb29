"""wolfBoot's keystore.der, with one key."""

from hbsm4.keys.contents import Contents

RANK = 110

KEY_BYTES = (60, 68)  # HSS's key and XMSS's, with n = 32
_HEADER_BYTES = 16  # four little-endian words, of which the last is the key's length


def read_key(contents: Contents) -> Contents | None:
    header, key = contents.data[:_HEADER_BYTES], contents.data[_HEADER_BYTES:]
    if len(key) in KEY_BYTES and header.endswith(len(key).to_bytes(4, "little")):
        return contents.inner(key, "wolfBoot key store")
    return None
