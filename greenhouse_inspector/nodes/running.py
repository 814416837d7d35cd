"""A node as a process: its start, its worker, and a clean exit."""

import gc
import signal
import sys
import time
from concurrent.futures import Future
from threading import Thread

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.nodes.base import BaseNode
from greenhouse_inspector.nodes.health import Reporter

_LAST_WORDS_SECONDS = 4
_STOPPING_SECONDS = 2


def run_node(kind: type[BaseNode]) -> None:
    """Spin until SIGINT or SIGTERM, and then long enough to cancel whatever is moving."""
    signalled: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: signalled.append(received))
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        _spin(kind(), signalled)  # type: ignore[call-arg]
    except InputError as error:
        # It stays a moment, or nobody on the graph would learn why it is gone.
        reporter = Reporter(rclpy.create_node(kind.__module__.rpartition(".")[2]))
        deadline = time.monotonic() + _LAST_WORDS_SECONDS
        while not signalled and time.monotonic() < deadline:
            reporter.say(str(error))
            time.sleep(0.5)
        sys.exit(str(error))
    finally:
        rclpy.shutdown()


def _spin(node: BaseNode, signalled: list[int]) -> None:
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    gc.freeze()  # so that collections pass over all that was imported
    worked: Future[None] = Future()

    def work() -> None:
        try:
            node.work()
            worked.set_result(None)
        except Exception as error:
            worked.set_exception(error)
        executor.create_task(lambda: None)  # so that it stops waiting

    Thread(target=work, daemon=True).start()
    node.get_logger().info("ready")
    while not signalled:
        executor.spin_once(timeout_sec=0.4)
        if worked.done():
            worked.result()
    node.closing = True
    deadline = time.monotonic() + _STOPPING_SECONDS
    while (node.busy() or not worked.done()) and time.monotonic() < deadline:
        executor.spin_once(timeout_sec=0.05)
    node.destroy_node()
