"""Fast topics that are read when they are needed, and not as each message comes."""

import threading
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup


class _Never(ReentrantCallbackGroup):  # type: ignore[misc]
    def can_execute(self, entity: Any) -> bool:
        return False


class Polled:
    """Takes a subscription from the executor, which spends a millisecond on each message.

    The newest messages wait in its queue, until any thread calls `catch_up`.
    """

    def __init__(self, subscription: Any) -> None:
        self._subscription, self._lock = subscription, threading.Lock()
        # Its event handlers share its condition, so that unread messages would keep waking them.
        for entity in (subscription, *subscription.event_handlers):
            entity.callback_group = _Never()

    def catch_up(self) -> None:
        subscription = self._subscription
        with self._lock, subscription.handle:
            while taken := subscription.handle.take_message(subscription.msg_type, False):
                subscription.callback(taken[0])
