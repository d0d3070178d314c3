/* What a program can ask about algorithms, engines and statuses. */

#include "hash_library.h"

/* The latest searches, by the address of the name. */
#define KNOWN_NAMES 8
static struct known {
    const char *name; /* NULL unless `choice` is of an engine that works. */
    struct hash_choice choice;
} __attribute__((aligned(16))) known[KNOWN_NAMES];

/* Whether `given` names the algorithm that is listed as `own`. */
static inline bool is_named(const char *own, const char *given) {
    for (; *own; own++, given++)
        if (HASH_UNLIKELY(*given != *own) &&
            (*own == '-' ? *given != '_' : *own < 'a' || (*given | 0x20) != *own))
            return false;
    return !*given;
}

HASH_COLD const struct hash_algorithm *hash_algorithm_in(const struct hash_engine *engine,
                                                         const char *name) {
    for (uint32_t i = 0; engine && name && i < engine->algorithm_count; i++)
        if (is_named(engine->algorithms[i].name, name))
            return &engine->algorithms[i];
    return NULL;
}

static HASH_COLD void search(struct known *entry, const char *name) {
    entry->name = NULL;
    entry->choice.engine = NULL, entry->choice.algorithm = NULL;
    for (uint32_t i = 0; i < HASH_ENGINE_COUNT; i++) {
        const struct hash_algorithm *algorithm = hash_algorithm_in(hash_engine_at(i), name);
        if (!algorithm)
            continue;
        entry->choice.engine = hash_engine_at(i), entry->choice.algorithm = algorithm;
        if (!hash_has_failed(hash_engine_at(i))) {
            entry->name = name;
            break;
        }
    }
}

static inline struct known *entry_for(const char *name) {
    return &known[(uintptr_t)name / 8 % KNOWN_NAMES];
}

HASH_HOT const struct hash_choice *hash_recall(const char *name) {
    const struct known *entry = entry_for(name);
    bool is_known =
        HASH_LIKELY(entry->name == name && name) &&
        (HASH_LIKELY(hash_is_constant(name)) || is_named(entry->choice.algorithm->name, name));
    return is_known ? &entry->choice : NULL;
}

HASH_HOT struct hash_choice hash_choose(const char *name) {
    struct known *entry = entry_for(name);
    if (HASH_UNLIKELY(!hash_recall(name)))
        search(entry, name);
    return entry->choice;
}

void hash_forget_names(void) {
    hash_wipe(known, sizeof known);
}

static HASH_COLD const struct hash_engine *find_anew(const char *name) {
    return hash_choose(name).engine;
}

HASH_FLAT const struct hash_engine *hash_find(const char *name) {
    const struct hash_choice *choice = hash_recall(name);
    return choice ? choice->engine : find_anew(name);
}

unsigned hash_lanes(const struct hash_engine *engine) {
    return engine ? engine->lanes : 0;
}

size_t hash_alignment(const struct hash_engine *engine) {
    return engine ? engine->port_bytes : 0;
}

size_t hash_digest_bytes(const char *name) {
    const struct hash_algorithm *algorithm = hash_choose(name).algorithm;
    return algorithm ? algorithm->usual_bytes : 0;
}

const char *hash_status_text(enum hash_status status) {
    static const char *const texts[] = {
        [HASH_OK] = "OK",
        [HASH_UNKNOWN_ALGORITHM] = "unknown algorithm",
        [HASH_BAD_OPTION] = "bad option",
        [HASH_BUS_ERROR] = "bus error",
        [HASH_NOT_OPEN] = "not open",
        [HASH_ENGINE_FAILED] = "the engine has failed",
        [HASH_UNSUPPORTED] = "not supported here",
        [HASH_BAD_BATCH] = "bad batch",
        [HASH_BUSY] = "busy",
    };
    return (unsigned)status < sizeof texts / sizeof *texts ? texts[status] : "not a status";
}
