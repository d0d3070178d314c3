/* A user's program for the SoC of test_peripheral.py. It prints what it hashed, a line each:
 * algorithm, first byte of the pattern, bytes, whether salted, digest. */

#include <irq.h>

#include "far.h"
#include "hash_library.h" /* For the engines' tables. */
#include "near.h"

static _Alignas(4) uint8_t data[4200], digest[400];
static struct hash_context context, other, third;
static volatile unsigned interrupts;

/* Later versions of LiteX's start-up code call this. */
void litex_startup_init(void) {
}

void isr(void) {
    if (irq_pending() & 1 << NEAR_INTERRUPT) {
        hash_interrupt_clear(&near);
        interrupts++;
    }
}

static void print(const char *text) {
    while (*text)
        host_out_write(*text++);
    host_out_write(' ');
}

static void print_hex(uint32_t value, int digits) {
    while (digits--)
        host_out_write("0123456789abcdef"[value >> 4 * digits & 15]);
}

static void report(const char *what, uint32_t value) {
    print(what);
    print_hex(value, 4);
    host_out_write('\n');
}

static void begin(struct hash_context *message, const struct hash_engine *engine, const char *name,
                  const struct hash_options *options) {
    if (hash_init(message, engine, name, options))
        report("refused", 0);
}

static void end(struct hash_context *message, uint8_t seed, unsigned size, bool salted) {
    digest[message->digest_bytes] = 0xa5;
    if (hash_final(message, digest) || digest[message->digest_bytes] != 0xa5)
        report("failed", 0);
    print(message->algorithm->name);
    print_hex(seed, 2), print(""), print_hex(size, 4), print(""), print(salted ? "1" : "0");
    for (size_t i = 0; i < message->digest_bytes; i++)
        print_hex(digest[i], 2);
    host_out_write('\n');
}

/* Through the data cache, over what the case before has left in it. */
static const uint8_t *fill(unsigned offset, uint8_t seed, unsigned size) {
    for (unsigned i = 0; i < size; i++)
        data[offset + i] += (uint8_t)(seed + i - data[offset + i]);
    return data + offset;
}

static void try_algorithm(const struct hash_engine *engine, const struct hash_algorithm *a) {
    static uint8_t seed;
    if (a->takes->required)
        return;
    unsigned block = a->block_bytes, fits = block - (a->padding.least_bits + 7) / 8 % block;
    const unsigned sizes[] = {0, 1, fits - 1, fits, fits + 1, block, block + 1, 3 * block};
    for (unsigned i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        begin(&context, engine, a->name, NULL);
        hash_update(&context, fill(i % 4, ++seed, sizes[i]), sizes[i]);
        end(&context, seed, sizes[i], false);
    }
    for (unsigned offset = 0; offset < 4; offset++) {
        const unsigned pieces[] = {2 * block + 4, 0, 3, block - 7 % block, 2 * block + offset};
        unsigned size = 0;
        const uint8_t *message = fill(offset, ++seed, 6 * block);
        struct hash_options options = {.salt = a->takes->salted ? message : NULL};
        if (a->takes->most_bits && a->digest_bytes == block)
            options.digest_bytes = 1 + offset * block / 2;
        begin(&context, engine, a->name, &options);
        for (unsigned i = 0; i < sizeof pieces / sizeof *pieces; size += pieces[i++])
            hash_update(&context, message + size, pieces[i]);
        end(&context, seed, size, options.salt);
    }
}

static void try_two_lanes(void) {
    const char *name = far.algorithms[0].name;
    const uint8_t *message = fill(1, 7, 1000);
    begin(&context, &far, name, NULL);
    hash_update(&context, message + 100, 400); /* Abandoned. */
    begin(&context, &far, name, NULL);
    begin(&other, &far, name, NULL);
    for (unsigned at = 0; at < 900; at += 300) {
        hash_update_start(&context, message + at, 300);
        hash_update_start(&other, message + 9 + at, 300);
    }
    end(&other, 7 + 9, 900, false);
    end(&context, 7, 900, false);
}

/* From peripheral_second_file.c. */
enum hash_status open_near_elsewhere(struct hash_context *message);

/* `far` has two lanes and no saved state. Each update has more than a context holds, but
 * for BLAKE3's. */
static void try_sharing(void) {
    const char *name = far.algorithms[0].name;
    const uint8_t *message = fill(2, 31, 700);
    begin(&context, &far, name, NULL);
    begin(&other, &far, name, NULL);
    hash_update(&context, message, 300);
    hash_update(&other, message + 1, 300);
    end(&context, 31, 300, false);
    end(&other, 32, 300, false);
    report("second-final", hash_final(&context, digest));

    /* One message too many: the longest unused gives way. */
    begin(&context, &far, name, NULL);
    begin(&other, &far, name, NULL);
    begin(&third, &far, name, NULL);
    hash_update(&other, message, 300);
    hash_update(&context, message, 300);
    hash_update(&third, message + 2, 300);
    report("longest-unused", hash_final(&other, digest));
    hash_abort(&third);
    report("aborted", hash_final(&third, digest));

    third = context;
    hash_update(&third, message + 300, 300);
    report("stale-copy", hash_final(&context, digest));
    end(&third, 31, 600, false);

    begin(&context, &near, near.algorithms[0].name, NULL);
    hash_update(&context, message, 300);
    report("opened-elsewhere", open_near_elsewhere(&other));
    hash_update(&other, message + 4, 300);
    report("only-lane-taken", hash_final(&context, digest));
    end(&other, 35, 300, false);

    begin(&context, &near, near.algorithms[0].name, NULL);
    report("failed-init", hash_init(&context, &near, "sha", NULL));
    report("after-failed-init", hash_final(&context, digest));
}

static void try_interrupts(void) {
    const uint8_t *message = fill(3, 99, 4101);
    report("interrupts-unasked", interrupts);
    begin(&context, &near, near.algorithms[0].name, NULL);
    hash_update_start(&context, message, 1);
    while (interrupts < 1) {
    }
    hash_update_start(&context, message + 1, 4100);
    report("busy-on-return", hash_is_busy(&near));
    while (interrupts < 2) {
    }
    report("busy-after-interrupt", hash_is_busy(&near));
    end(&context, 99, 4101, false);
    report("interrupts", interrupts);
    hash_update_start(&context, message, 1); /* It has ended, and still interrupts. */
    while (interrupts < 3) {
    }
}

static void try_mistakes(void) {
    const char *name = near.algorithms[0].name;
    hash_update(&context, data, 200);
    report("never-opened", hash_final(&context, digest));
    report("unknown", hash_init(&context, &near, "sha", NULL));
    report("length", hash_init(&context, &near, name, &(struct hash_options){.digest_bytes = 5}));
    report("salt", hash_init(&context, &near, name, &(struct hash_options){.salt = data}));
    report("key", hash_init(&context, &near, name, &(struct hash_options){.key = data}));
    report("past-the-rom", hash_compute(name, NULL, ROM_BYTES + 1, digest));
    begin(&context, &near, name, NULL);
    hash_update(&context, (const void *)FAULTY, 400);
    report("bus", hash_final(&context, digest));
}

/* The same bytes at address 0 and in RAM give the same digest, by each call. */
static void try_boot_rom(void) {
    const char *name = near.algorithms[0].name;
    const volatile uint8_t *volatile rom = 0;
    uint8_t right[64];
    unsigned wrong = 0;
    for (unsigned i = 0; i < 300; i++)
        data[i] = rom[i];
    for (unsigned size = 20; size <= 300; size += 280) {
        struct hash_batch batch = {
            .algorithm = name, .count = 1, .size = size, .digests = digest + 128};
        begin(&context, &near, name, NULL);
        hash_update(&context, NULL, size);
        wrong |= hash_final(&context, digest) | hash_compute(name, NULL, size, digest + 64) |
                 hash_batch(&batch) | hash_compute(name, data, size, right);
        for (unsigned i = 0; i < 3 * 16; i++)
            wrong |= digest[i / 16 * 64 + i % 16] != right[i % 16];
    }
    report("boot-rom", wrong);
}

/* One engine writes a digest over the end of what the other is still reading. */
static void try_output_over_input(void) {
    const uint8_t *message = fill(0, 55, 1100);
    begin(&other, &near, near.algorithms[0].name, NULL);
    begin(&context, &far, far.algorithms[0].name, NULL);
    hash_update_start(&context, message, 1100);
    if (hash_final(&other, data + 1000))
        report("failed", 0);
    end(&context, 55, 1100, false);
}

typedef uint32_t __attribute__((may_alias)) word;

/* Inverted, so that the program itself leaves no copy. */
static volatile uint32_t not_secret = ~SECRET;

static unsigned secrets_in_context(void) {
    unsigned count = 0;
    for (unsigned i = 0; i < sizeof context / 4; i++) {
        uint32_t inverse = ~((volatile word *)&context)[i];
        count += inverse == not_secret || (inverse ^ 0x36363636) == not_secret;
    }
    return count;
}

/* test_peripheral.py then searches the whole SoC for the secret. */
static void try_wiping(void) {
    unsigned left = 0;
    for (unsigned i = 0; i < sizeof data / 4; i++)
        ((word *)data)[i] = ~not_secret;
    for (unsigned way = 0; way < 16; way++) {
        const struct hash_engine *engine = way & 8 ? &far : &near;
        const char *name = engine->algorithms[0].name;
        struct hash_options keyed = {.key = data, .key_bytes = 32};
        if (!(way & 4) || hash_init(&context, engine, name, &keyed))
            begin(&context, engine, name, NULL);
        hash_update(&context, data, way % 4 ? 604 : 4);
        left += !secrets_in_context();
        if (way % 4 == 1)
            hash_abort(&context);
        else if (way % 4 == 2 ? !hash_init(&context, engine, "sha", NULL)
                              : hash_final(&context, digest))
            report("failed", 0);
        left += secrets_in_context();
    }
    report("left-in-context", left);
    if (hash_compute(near.algorithms[0].name, data, 32, digest))
        report("failed", 0);
    for (unsigned i = 0; i < sizeof data / 4; i++)
        ((volatile word *)data)[i] = 0;
    hash_scrub();
}

static void time_message(const char *what, unsigned size, bool in_pieces) {
    const char *name = near.algorithms[near.algorithm_count > 1].name;
    uint64_t start = hash_cycles();
    bool failed = false;
    for (int run = 0; run < 32; run++)
        failed |= in_pieces ? hash_init(&context, &near, name, NULL) ||
                                  (hash_update(&context, data, size), hash_final(&context, digest))
                            : hash_compute(name, data, size, digest);
    unsigned each = failed ? UINT16_MAX : (unsigned)(hash_cycles() - start) / 32;
    print("cycles");
    report(what, each);
}

/* For api_cases.c and random_calls.c. */
void try_cases(void), take_steps(void);
void put_character(char character) {
    host_out_write(character);
}

int main(void) {
    hash_interrupt_enable(&near, true);
    irq_setmask(1 << NEAR_INTERRUPT);
    irq_setie(1);
    try_mistakes();
    for (unsigned i = 0; i < near.algorithm_count; i++)
        try_algorithm(&near, &near.algorithms[i]);
    for (unsigned i = 0; i < far.algorithm_count; i++)
        try_algorithm(&far, &far.algorithms[i]);
    try_two_lanes();
    try_sharing();
    try_interrupts();
    try_boot_rom();
    try_output_over_input();
    time_message("whole", 32, false);
    time_message("in-pieces", 32, true);
    time_message("long", 1024, false);
    try_cases();
    take_steps();
    try_wiping();
    host_out_write(0);
    return 0;
}
