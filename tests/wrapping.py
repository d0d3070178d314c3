"""Putting a message just where the ring ends."""

import itertools

from hashsoc.gateware.link.wire import Option
from hashsoc.host.frames import pack_options
from hashsoc.host.message import Upload
from hashsoc.host.session import Session

_connections = itertools.count(1)


def hash_across_ring_end(transport, device, name, data, room):
    """The digest of a one-frame message that starts `room` bytes before the end of the ring.

    A connection starts at the position of its ID, so this makes a new one, and `device` is spent.
    """
    engine, algorithm = device.select(name)
    granule = max(8, *(other.port_bytes for other in device.info.engines))
    options = pack_options(
        {
            Option.ENGINE: device.info.engines.index(engine),
            Option.ALGORITHM: engine.algorithms.index(algorithm),
        }
    )
    ahead = 3 * granule  # The record that opens the message, and the header of the next.
    session = Session(transport, next(_connections) * device.info.ring_bytes - room - ahead)
    upload = Upload(session, 0, engine, algorithm, options)
    upload.write(data)
    upload.end()
    return upload.digest()
