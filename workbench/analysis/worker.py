"""A worker process: `python -P -m workbench.analysis.worker SOCKET`. It runs tasks until its socket closes."""

import os
import sys
import threading
import time
from multiprocessing.connection import Connection

from workbench.rules.context import Context
from workbench.source.tree import Tree


def _end_with_parent(parent: int) -> None:
    """Inside libclang a worker would not notice that its socket has closed."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(0)


def serve(connection: Connection) -> None:
    context: Context | None = None
    while True:
        try:
            setup, task, arguments = connection.recv()
        except (EOFError, ConnectionError):
            return
        if setup is not None:
            tree = context.tree.with_paths(setup.paths) if context else Tree(setup.root, setup.paths)
            context = Context(setup, tree)
        try:
            reply = (task(context, *arguments), "")
        except Exception as error:
            reply = (None, f"{type(error).__name__}: {error}")
        connection.send(reply)


if __name__ == "__main__":
    os.nice(5)  # keys come first
    threading.Thread(target=_end_with_parent, args=[os.getppid()], daemon=True).start()
    serve(Connection(int(sys.argv[1])))
