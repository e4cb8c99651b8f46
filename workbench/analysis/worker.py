"""The fork server and its workers: `python -P -m workbench.analysis.worker SOCKET`.

Each request on that socket brings another socket. A fork runs the tasks that come on it, until it closes.
"""

import gc
import os
import resource
import signal
import socket
import sys
import threading
import time
from multiprocessing.connection import Connection

from workbench.analysis.passes import token_pass
from workbench.analysis.registry import all_rules
from workbench.cxx.tokens import SourceFile
from workbench.cxx.tree import Tree
from workbench.rules.api.context import Context
from workbench.toolkit.contents import provided_names

MAX_KIB = 600 * 1024  # a worker that has grown past this is replaced after its task
_MAX_UNCOLLECTED = 2_000_000  # objects
_SECONDS_FOR_MORE = 0.1


def _end_with_parent(parent: int) -> None:
    """Inside libclang a worker would not notice that its socket has closed."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(0)


def serve(connection: Connection) -> None:
    context: Context | None = None
    connection.send(os.getpid())
    environment = connection.recv()
    os.environ.clear()
    os.environ.update(environment)
    while True:
        setup, task, arguments = connection.recv()
        if setup is not None:
            known = context.tree if context and context.tree.root == setup.root else None
            tree = known.with_paths(setup.paths) if known else Tree(setup.root, setup.paths)
            context = Context(setup, tree)
        # The token pass makes many small objects and few cycles, so its garbage can wait while more batches come.
        (gc.disable if task is token_pass else gc.enable)()
        try:
            reply = (task(context, *arguments), "")
        except Exception as error:
            reply = (None, f"{type(error).__name__}: {error}")
        connection.send((*reply, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss > MAX_KIB))
        if gc.get_count()[0] > _MAX_UNCOLLECTED or not connection.poll(_SECONDS_FOR_MORE):
            gc.enable()


def load_engine() -> None:
    all_rules()
    provided_names(SourceFile("", ""))  # which loads the catalog and the toolkit's index
    gc.freeze()  # or each fork's collector would copy all this memory


def fork_on_request(requests: socket.socket) -> None:
    server = os.getpid()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that no worker is left as a zombie
    while descriptors := socket.recv_fds(requests, 1, 1)[1]:
        os.set_inheritable(descriptors[0], False)
        if os.fork() == 0:
            try:
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                requests.close()
                os.setsid()
                threading.Thread(target=_end_with_parent, args=[server], daemon=True).start()
                serve(Connection(descriptors[0]))
            finally:
                os._exit(0)
        os.close(descriptors[0])


if __name__ == "__main__":
    gc.set_threshold(50_000)
    load_engine()
    fork_on_request(socket.socket(fileno=int(sys.argv[1])))
