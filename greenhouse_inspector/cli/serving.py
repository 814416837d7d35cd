"""`greenhouse console`: the web server, and its links to the robots."""

import signal
import socket
from collections.abc import Mapping, Sequence
from contextlib import ExitStack

import uvicorn

from greenhouse_inspector.cli import options
from greenhouse_inspector.cli.output import note
from greenhouse_inspector.console.app import make_app
from greenhouse_inspector.console.greenhouse import Greenhouse, Robot
from greenhouse_inspector.console.guard import Guard
from greenhouse_inspector.core.errors import InputError, blaming
from greenhouse_inspector.core.workspace import Workspace
from greenhouse_inspector.nodes.graph import ROBOTS, inspection
from greenhouse_inspector.nodes.processes import Graph, private_domain, require_ros, ros_available
from greenhouse_inspector.records.store import Store


def listening(host: str, port: int) -> socket.socket:
    with blaming(f"{host}:{port}"):
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def robots(
    stack: ExitStack, workspace: Workspace, namespaces: Sequence[str], sim: bool
) -> dict[str, Robot]:
    if not (ros_available() or sim):
        return {}
    require_ros()
    from greenhouse_inspector.nodes.operator import operator
    from greenhouse_inspector.nodes.remote import RemoteRobot

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sim:
        if not workspace.simulated_site.exists():
            raise InputError(
                f"{workspace.root} is not a demo's folder; run 'greenhouse demo' first"
            )
        settings = options.settings(None, workspace.simulated_site, workspace.root)
        given = settings.parameters(exclude_unset=True) | {"data": workspace.root, "robot": "sim"}
        stack.enter_context(private_domain())
        stack.enter_context(
            Graph(
                (*ROBOTS["builtin"], *inspection(settings.inspected())),
                given,
                workspace.root / "logs",
            )
        )
    return {
        name.strip("/") or "robot": RemoteRobot(stack.enter_context(operator(name)))
        for name in namespaces
    }


def serve(
    listener: socket.socket,
    store: Store,
    workspace: Workspace,
    robots: Mapping[str, Robot],
    guard: Guard,
) -> None:
    app = make_app(Greenhouse(store, workspace, robots), guard)
    host, port = listener.getsockname()[:2]
    note(f"The console is at http://{f'[{host}]' if ':' in host else host}:{port}/ until Ctrl-C.")
    settings = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=3)
    uvicorn.Server(settings).run([listener])
