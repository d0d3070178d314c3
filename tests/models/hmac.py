"""HMAC, as FIPS 198-1 has it, over any model."""

from tests.models.common.base import Model


def keyed_digest(model, data, bits=None, key=None, **options):
    """The model's digest. A key means its own keyed mode if it has one, and else HMAC."""
    if key is None:
        return model.digest(data, bits, **options)
    if not isinstance(model, Model) or model.has_own_key:
        return model.digest(data, bits, key=key, **options)

    bits, size = 8 * len(data) if bits is None else bits, model.block_bytes
    key = (model.digest(key, **options) if len(key) > size else key).ljust(size, b"\0")
    inner = model.digest(bytes(byte ^ 0x36 for byte in key) + data, 8 * size + bits, **options)
    return model.digest(bytes(byte ^ 0x5C for byte in key) + inner, **options)
