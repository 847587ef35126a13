"""The message above the workspace."""

from PySide6.QtWidgets import QFrame

from .controls import button, label, row
from .session import Topic

MAX_LETTERS = 600


class Banner(QFrame):
    """Shows a warning until it is dismissed, replaced, or no longer true of its topic."""

    def __init__(self) -> None:
        super().__init__()
        self.words, self._topic = label(wrap=True), Topic.ACTION
        self.setObjectName("banner")
        self.setLayout(
            row((self.words, 1), button("Dismiss", "Hide this message", self.hide), margin=6)
        )
        self.hide()

    def warn(self, text: str, topic: Topic) -> None:
        """Show a warning."""
        self.words.setText(text[:MAX_LETTERS])
        self._topic = topic
        self.show()

    def outdate(self, topic: Topic) -> None:
        """Something new has come of a topic. Any such thing outdates a failed action too."""
        if self._topic in (topic, Topic.ACTION):
            self.hide()
