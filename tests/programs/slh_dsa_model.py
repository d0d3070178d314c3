"""SLH-DSA-SHAKE-128f's key generation and signing, recursively as in FIPS 205, over hashlib."""

import hashlib
import struct

WOTS_HASH, WOTS_PK, TREE, FORS_TREE, FORS_ROOTS, WOTS_PRF, FORS_PRF = range(7)


def shake(*parts, size=16):
    return hashlib.shake_256(b"".join(parts)).digest(size)


def base_2b(data, bits, count):
    number = int.from_bytes(data, "big")
    return [number >> 8 * len(data) - bits * (i + 1) & 2**bits - 1 for i in range(count)]


class Tree:
    def __init__(self, secret_seed, public_seed, layer, tree):
        self.secret, self.prefix = secret_seed, public_seed + struct.pack(">I4xQ", layer, tree)

    def hash(self, kind, key_pair, high, low, *values):
        return shake(self.prefix, struct.pack(">4I", kind, key_pair, high, low), *values)

    def chain(self, key_pair, i, steps):
        value = self.hash(WOTS_PRF, key_pair, i, 0, self.secret)
        for step in range(steps):
            value = self.hash(WOTS_HASH, key_pair, i, step, value)
        return value

    def xmss_node(self, i, z):
        if z:
            return self.hash(TREE, 0, z, i, *(self.xmss_node(2 * i + j, z - 1) for j in (0, 1)))
        return self.hash(WOTS_PK, i, 0, 0, *(self.chain(i, j, 15) for j in range(35)))

    def xmss_sign(self, message, leaf):
        digits = base_2b(message, 4, 32)
        digits += base_2b((sum(15 - digit for digit in digits) << 4).to_bytes(2, "big"), 4, 3)
        chains = [self.chain(leaf, i, digit) for i, digit in enumerate(digits)]
        return chains + [self.xmss_node((leaf >> z) ^ 1, z) for z in range(3)]

    def fors_secret(self, key_pair, i):
        return self.hash(FORS_PRF, key_pair, 0, i, self.secret)

    def fors_node(self, key_pair, i, z):
        if not z:
            return self.hash(FORS_TREE, key_pair, 0, i, self.fors_secret(key_pair, i))
        children = (self.fors_node(key_pair, 2 * i + j, z - 1) for j in (0, 1))
        return self.hash(FORS_TREE, key_pair, z, i, *children)


def make_key(seeds):
    return seeds + Tree(seeds[:16], seeds[32:], 21, 0).xmss_node(0, 3)


def sign(key, message):
    """The internal, deterministic signature."""
    secret, prf, public = key[:16], key[16:32], key[32:48]
    parts = [shake(prf, public, message)]
    digest = shake(parts[0], key[32:], message, size=34)
    index, leaf = int.from_bytes(digest[25:33], "big") % 2**63, digest[33] % 8
    tree = Tree(secret, public, 0, index)
    for i, chosen in enumerate(base_2b(digest[:25], 6, 33)):
        parts.append(tree.fors_secret(leaf, 64 * i + chosen))
        parts += [tree.fors_node(leaf, ((64 * i + chosen) >> z) ^ 1, z) for z in range(6)]
    root = tree.hash(FORS_ROOTS, leaf, 0, 0, *(tree.fors_node(leaf, i, 6) for i in range(33)))
    for layer in range(22):
        tree = Tree(secret, public, layer, index)
        parts += tree.xmss_sign(root, leaf)
        root, leaf, index = tree.xmss_node(0, 3), index % 8, index // 8
    return b"".join(parts)
