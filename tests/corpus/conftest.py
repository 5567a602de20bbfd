from tests.sources.conftest import empty, saved

__all__ = ["empty", "saved"]
