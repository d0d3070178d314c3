/* A second file of the user's program. It must see the same lanes as the first. */

#include "hash_library.h"
#include "near.h"

enum hash_status open_near_elsewhere(struct hash_context *message) {
    return hash_init(message, &near, near.algorithms[0].name, NULL);
}
