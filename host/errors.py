"""The library's exceptions. Each message is one line that a user can act on."""


class HashsocError(Exception):
    """The base of the library's errors."""


class UsageError(HashsocError, ValueError):
    """The request is invalid, or asks for something that this device does not have."""


class ArgumentTypeError(UsageError, TypeError):
    """An argument has the wrong type, such as text in place of bytes."""


class DeviceError(HashsocError):
    """The device or the link to it failed."""


class ClosedError(UsageError, DeviceError):
    """The device has been closed, or belongs to the process that this one was forked from."""


class EngineDisabledError(DeviceError):
    """The engine failed its self-test or hung, and gives no digest."""
