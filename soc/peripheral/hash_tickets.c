/* The CPU does every batch, so it is finished when it has started. */

#include "hash_batches.h"

#define STARTED 1

enum hash_status hash_batch_start(struct hash_batch *batch) {
    if (!batch)
        return HASH_BAD_OPTION;
    struct hash_layout layout;
    hash_await();
    enum hash_status status = hash_lay_out(batch, &layout);
    if (!status && !(status = hash_open_batch(batch, &layout)))
        status = hash_one_by_one(batch, &layout);
    batch->ticket = status ? 0 : STARTED;
    return status;
}

enum hash_status hash_batch_poll(const struct hash_batch *batch) {
    return batch && batch->ticket == STARTED ? HASH_OK : HASH_NOT_OPEN;
}

enum hash_status hash_batch_wait(const struct hash_batch *batch) {
    return hash_batch_poll(batch);
}
