"""A value that is worked out only if it is ever wanted."""

from collections.abc import Callable


class Lazy[Value]:
    """`work(*arguments)`, done at the first call. Any thread may call it."""

    __slots__ = ("_job", "_value")

    def __init__(self, work: Callable[..., Value], *arguments: object) -> None:
        self._job: tuple[Callable[..., Value], tuple[object, ...]] | None = work, arguments

    def __call__(self) -> Value:
        if job := self._job:
            self._value, self._job = job[0](*job[1]), None
        return self._value
