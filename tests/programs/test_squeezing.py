"""Batches whose output is longer than one result of the core."""

import hashlib

import pytest

from tests.models import model
from tests.programs.running import KECCAK

COUNT, SIZE = 32, 34
SOURCE = """
#include <hashsoc.h>
#include <stdio.h>
#include <stdlib.h>
static HASH_MEMORY uint8_t messages[COUNT][40], in_place[COUNT * 700];
static uint8_t elsewhere[COUNT * 700];

int main(int count, char **arguments) {
    for (int i = 0; i < COUNT; i++)
        for (int j = 0; j < SIZE; j++)
            messages[i][j] = 7 * i + j;
    size_t bytes = atoi(arguments[2]);
    uint8_t *digests = count > 3 ? elsewhere : in_place;
    struct hash_batch batch = {.algorithm = arguments[1], .count = COUNT, .messages = messages,
                               .size = SIZE, .stride = 40, .digests = digests,
                               .digest_bytes = bytes};
    uint64_t start = cycles();
    enum hash_status status = hash_batch(&batch);
    printf("each %u\\n", (unsigned)(cycles() - start) / COUNT);
    fwrite("digests ", 1, 8, stdout);
    for (size_t at = 0; at < COUNT * bytes + 4; at++) {
        putchar("0123456789abcdef"[digests[at] / 16]);
        putchar("0123456789abcdef"[digests[at] % 16]);
    }
    return status;
}
"""
MESSAGES = [bytes((7 * i + j) % 256 for j in range(SIZE)) for i in range(COUNT)]


def squeeze(run, engines, *arguments):
    """The cycles a message, and the digests. Nothing may be written behind them."""
    flags = [f"-DCOUNT={COUNT}", f"-DSIZE={SIZE}"]
    result = run(engines, SOURCE, flags=flags, arguments=map(str, arguments))
    written = bytes.fromhex(result.lines[1][1])
    assert result.status == 0 and written[-4:] == bytes(4)
    return result.number("each"), written[:-4]


@pytest.mark.parametrize("size", [172, 672])
def test_shake_in_place_takes_at_most_400_cycles_a_message(run, size):
    cycles, digests = squeeze(run, KECCAK, "shake128", size)
    assert digests == b"".join(hashlib.shake_128(message).digest(size) for message in MESSAGES)
    assert cycles <= 400


def test_shake_through_the_staging_area(run):
    cycles, digests = squeeze(run, KECCAK, "shake256", 274, "elsewhere")
    assert digests == b"".join(hashlib.shake_256(message).digest(274) for message in MESSAGES)
    assert cycles <= 2000


MISUSE = """
#include <hashsoc.h>
#include <stdio.h>
int main(void) {
    struct hash_context a, b;
    uint8_t bytes[64] = {0};
    struct hash_batch batch = {.algorithm = "shake128", .count = 1, .digests = bytes, .prefix = &a};
    if (hash_init(&a, hash_find("shake128"), "shake128", NULL) || hash_squeeze(&a, bytes, 0))
        return 1;
    puts(hash_status_text(hash_squeeze(&a, NULL, 1)));
    puts(hash_status_text(hash_batch(&batch)));
    b = a;
    puts(hash_status_text(hash_final(&b, bytes)));
    hash_update(&a, "abc", 3);
    puts(hash_status_text(hash_squeeze(&a, bytes, 1)));
    if (hash_init(&a, hash_find("kmac128"), "kmac128", &(struct hash_options){.key = HASH_EMPTY}))
        return 1;
    puts(hash_status_text(hash_squeeze(&a, bytes, 1)));
    return bytes[0];
}
"""


def test_a_squeeze_that_cannot_be_gives_a_status_and_no_byte(run):
    result = run(KECCAK, MISUSE)
    assert result.status == 0
    assert result.output.splitlines() == ["bad option", *["not open"] * 3, "bad option"]


@pytest.mark.full
def test_ascon(run):
    cycles, digests = squeeze(run, ("ascon:x1",), "ascon-xof128", 100)
    xof = model("ascon-xof128")
    assert digests == b"".join(xof.digest(message, length=800) for message in MESSAGES)
    assert cycles <= 600
