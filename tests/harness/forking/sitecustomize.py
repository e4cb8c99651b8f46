"""Python imports this as it starts. A hipwb or a worker hands its command to server.py, and stands in for the fork.

It imports little, since saving imports is its purpose.
"""

import os
import sys


def shared_descriptors(command):
    """None for a command that is not to be forked."""
    if "workbench.analysis.worker" in command[:3]:
        return [0, 1, 2, int(command[-1])]
    is_hipwb = command[0].endswith("/hipwb") or (command[0] == "-c" and "screens.cli.main" in command[1])
    return [0, 1, 2] if os.environ.pop("HIPWB_TEST_MAY_FORK", "") and is_hipwb else None


def stand_in(address, command, descriptors):
    import _socket
    import marshal

    server = _socket.socket(_socket.AF_UNIX, _socket.SOCK_SEQPACKET)
    server.connect(address)
    numbers = b"".join(each.to_bytes(4, sys.byteorder) for each in descriptors)
    request = marshal.dumps((command, dict(os.environ), os.getcwd(), descriptors))
    server.sendmsg([request], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, numbers)])
    status = int(server.recv(16) or 1)
    if status < 0:
        os.kill(os.getpid(), -status)
    os._exit(status)


def main():
    address, command = os.environ.get("HIPWB_TEST_FORK_SERVER"), sys.orig_argv[1:]
    # Python reads these as it starts, so a fork would miss a test's own values.
    is_usual = (os.environ.get("PYTHONPATH"), os.environ.get("LC_ALL")) == (os.path.dirname(__file__), "C.UTF-8")
    if address and command and is_usual and (descriptors := shared_descriptors(command)):
        stand_in(address, command, descriptors)


main()
