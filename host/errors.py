"""What the library raises. Each message is one line that a user can act on."""


class HashsocError(Exception):
    """The base of the library's errors."""


class UsageError(HashsocError, ValueError):
    """The request makes no sense, or asks for something that this device does not hold."""


class DeviceError(HashsocError):
    """The device or the link to it failed."""


class EngineDisabledError(DeviceError):
    """The engine failed its self-test or hung, and gives no digest."""
