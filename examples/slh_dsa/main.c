/* Makes an SLH-DSA-SHAKE-128f key, signs a message and verifies the signature.
 *
 *     hashsoc run -d sim:keccak:x1 examples/slh_dsa/{main,slh_dsa,trees}.c -- "a message"
 *
 * This is an example, and is not hardened against side channels. The SoC has no random numbers, so
 * the key here is the same every time: anyone can compute it.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "slh_dsa.h"

static HASH_MEMORY uint8_t signature[SLH_SIGNATURE_BYTES];
static uint64_t started;

static void check(enum hash_status status) {
    if (status != HASH_OK) {
        fprintf(stderr, "slh_dsa: shake256: %s; it needs keccak:x1\n", hash_status_text(status));
        exit(1);
    }
}

static void print_cycles(const char *step) {
    printf("%s %u cycles\n", step, (unsigned)(cycles() - started));
    started = cycles();
}

static void print_bytes(const char *label, const void *bytes, size_t size) {
    printf("%s ", label);
    for (size_t i = 0; i < size; i++)
        printf("%02x", ((const uint8_t *)bytes)[i]);
    printf("\n");
}

int main(int argc, char **argv) {
    const char *text = argc > 1 ? argv[1] : "hello";
    const struct slh_message message = {text, strlen(text), .context = ""};
    struct slh_secret_key key;
    for (int i = 0; i < SLH_N; i++)
        key.seed[i] = i, key.prf[i] = SLH_N + i, key.public.seed[i] = 2 * SLH_N + i;

    started = cycles();
    check(slh_make_key(&key));
    print_cycles("keygen");
    check(slh_sign(&key, &message, NULL, signature));
    print_cycles("sign");
    bool valid = slh_verify(&key.public, &message, signature, sizeof signature);
    print_cycles("verify");

    uint8_t digest[32];
    check(hash_compute("sha3-256", signature, sizeof signature, digest));
    print_bytes("public key", &key.public, sizeof key.public);
    print_bytes("SHA3-256 of the signature", digest, sizeof digest);
    printf("the signature is %s\n", valid ? "valid" : "NOT valid");
    return !valid;
}
