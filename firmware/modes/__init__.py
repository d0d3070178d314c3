"""The modes of hashing: plain, HMAC, Skein and its trees."""
