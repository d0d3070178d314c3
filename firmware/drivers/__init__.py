"""The only firmware that touches registers."""
