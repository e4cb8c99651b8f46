"""The app in a real terminal: tmux."""

import os
import shlex
import subprocess
import tempfile
import time
from pathlib import Path

from tests.repositories import HIPWB

PATIENCE = int(os.environ.get("PATIENCE", 180))  # seconds; only a failing test waits this long


class Terminal:
    def __init__(self, repo, *words, size=(80, 24), program=HIPWB):
        self._folder = tempfile.TemporaryDirectory()  # a socket's path must be short
        self._is_forked = program == HIPWB and "HIPWB_TEST_FORK_SERVER" in os.environ
        may_fork = "HIPWB_TEST_MAY_FORK=1 " * self._is_forked
        command = f'{may_fork}{shlex.join([program, *map(str, words)])}; echo "exit status $?"; exec cat'
        self._tmux(
            "new-session",
            "-d",
            f"-x{size[0]}",
            f"-y{size[1]}",
            "-c",
            str(repo.root),
            command,
            ";",
            "set",
            "status",
            "off",
            ";",
            "set",
            "-s",
            "set-clipboard",
            "on",
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._tmux("kill-server")
        self._folder.cleanup()

    def _tmux(self, *words):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", str(Path(self._folder.name) / "socket"), *words]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    def resize(self, columns, rows):
        assert not self._is_forked, "a fork does not hear of a new size: mark this test with new_processes"
        self._tmux("resize-window", "-x", str(columns), "-y", str(rows))

    def screen(self):
        return self._tmux("capture-pane", "-p")

    def clipboard(self):
        return self._tmux("show-buffer")

    def record(self, file):
        """From now on, all that the program sends."""
        file.touch()
        self._tmux("pipe-pane", f"cat > {shlex.quote(str(file))}")

    def program_id(self):
        shell = self._tmux("display", "-p", "#{pane_pid}").strip()
        return int(subprocess.check_output(["pgrep", "-P", shell]))

    def expect(self, *texts, gone=None):
        deadline = time.monotonic() + PATIENCE
        while not all(text in (screen := self.screen()) for text in texts or [""]) or (gone and gone in screen):
            assert time.monotonic() < deadline, f"waited for {texts}, without {gone}:\n{screen}"
            assert "\nexit status" not in f"\n{screen}", f"the app ended before {texts}:\n{screen}"
            time.sleep(0.05)
        return screen

    def press(self, keys, *texts, gone=None):
        """Keys by their tmux names, between spaces; then waits for what they should bring."""
        self._tmux("send-keys", *keys.split())
        return self.expect(*texts, gone=gone)

    def type(self, text, *texts):
        self._tmux("send-keys", "-l", text)
        return self.expect(*texts)

    def click(self, text, *texts):
        row, line = next((row, line) for row, line in enumerate(self.screen().splitlines(), 1) if text in line)
        place = f"0;{line.index(text) + 1};{row}"
        return self.type(f"\x1b[<{place}M\x1b[<{place}m", *texts)

    def filter(self, text):
        """Leaves the cursor on the first group that matches."""
        self.press("/ C-u", gone="q quit")
        self.type(text, f"\n /{text}")
        return self.press("Enter", "q quit", f"rule /{text[:6]}")
