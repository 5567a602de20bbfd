"""A `cached_property` that holds no lock while it works.

Python 3.11's holds one for all instances. A thread that waits for the work log inside it then deadlocks with
one that holds the log and wants the property.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from functools import cached_property
else:

    class cached_property:
        """Threads that come at once may each work the value out, and all get the first."""

        def __init__(self, function: Any) -> None:
            self._function, self.__doc__ = function, function.__doc__

        def __get__(self, instance: Any, _owner: type | None = None) -> Any:
            if instance is None:
                return self
            return vars(instance).setdefault(self._function.__name__, self._function(instance))


__all__ = ["cached_property"]
