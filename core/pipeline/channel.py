"""The hand-over between two threads."""

import threading
from collections import deque
from collections.abc import Iterator

BURST = 16


class Channel[Item]:
    """A bounded queue that can be closed.

    When full, a lossy one drops its oldest item, and a lossless one makes the sender wait. With
    `bursts`, the reader is woken only for several items, and the sender only for as much room.
    """

    def __init__(self, capacity: int, *, lossy: bool, bursts: bool = False) -> None:
        self.n_dropped = 0
        self.closed = False
        self._items: deque[Item] = deque()
        self._capacity, self._lossy = capacity, lossy
        self._burst = min(BURST, max(capacity - 1, 1)) if bursts else 1
        self._changed = threading.Condition()
        self._woken = False

    def put(self, item: Item) -> None:
        """Send an item. It is discarded if the channel is closed."""
        with self._changed:
            self._changed.wait_for(
                lambda: self._lossy or self.closed or len(self._items) < self._capacity
            )
            if self.closed:
                return
            if len(self._items) == self._capacity:
                self._items.popleft()
                self.n_dropped += 1
            self._items.append(item)
            if len(self._items) >= self._burst:
                self._changed.notify_all()

    def __iter__(self) -> Iterator[Item | None]:
        """Wait for each item, until closed and empty. `None` stands for a call of `wake`."""
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._items or self.closed or self._woken)
                if self.closed and not self._items:
                    return
                item, self._woken = self._items.popleft() if self._items else None, False
                if len(self._items) <= self._capacity - self._burst:
                    self._changed.notify_all()
            yield item

    def wake(self) -> None:
        """Make the reader go on even with nothing to take."""
        with self._changed:
            self._woken = True
            self._changed.notify_all()

    def close(self) -> None:
        """Accept no more. What is queued can still be taken."""
        with self._changed:
            self.closed = True
            self._changed.notify_all()
