"""hashsoc. The library is `hashsoc.host`; docs/architecture.md lists the other packages."""

from hashsoc import aliases

aliases.install()
