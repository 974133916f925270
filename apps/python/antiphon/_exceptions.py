"""The exceptions beyond ValueError, which bad input raises."""


class LimitExceeded(ValueError):
    """A valid request that is too large. The message states the limit."""


class NotConverged(RuntimeError):
    """An iteration reached its cap before it reached the stated accuracy."""
