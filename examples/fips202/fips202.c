#include "fips202.h"

#include <stdio.h>
#include <stdlib.h>

void fips202_check(enum hash_status status) {
    if (status != HASH_OK) {
        fprintf(stderr, "fips202: %s\n", hash_status_text(status));
        exit(1);
    }
}
