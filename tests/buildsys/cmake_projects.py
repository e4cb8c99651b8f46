"""Ports CMake files with no repository around them, and reads what CMake makes of the result."""

import json
import shlex
import subprocess

from workbench.buildsys.build_files import BuildFiles
from workbench.buildsys.cmake.project import DEBIAN_12_SETTINGS, is_debian_12s
from workbench.cxx.tree import Tree
from workbench.model import Fix, Safety, Style
from workbench.storage.settings import Settings
from workbench.text.changes import plan_changes
from workbench.toolchain.hipcc import find_toolchain


def configure_for_amd(target="gfx90a"):
    """As a user does, with no workbench."""
    settings = [f"-C{DEBIAN_12_SETTINGS}"] * is_debian_12s(find_toolchain(Settings()))
    return ["cmake", *settings, "-DUSE_HIP=ON", f"-DCMAKE_HIP_ARCHITECTURES={target}"]


class Folder:
    def __init__(self, root, files):
        self.root = root
        self.paths = set()
        self.write(files)

    def write(self, files):
        for path, text in files.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_bytes(text.encode())
            self.paths.add(path)

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def project(self, path="CMakeLists.txt"):
        return BuildFiles(Tree(self.root, self.paths), "").project_of(path)

    def apply(self, edits, supplies=()):
        changes = plan_changes([Fix("", Safety.SAFE, tuple(edits), supplies)], Tree(self.root, self.paths))
        self.write({change.path: change.after for change in changes})

    def port(self, style=Style.DUAL):
        """Returns the files in which there was something to port."""
        lists = sorted(path for path in self.paths if path.endswith("CMakeLists.txt"))
        ports = {path: self.project(path).port(style, "hip_compat") for path in lists}
        edits = {edit for each in ports.values() for edit in each.edits}
        self.apply(edits, tuple(supply for each in ports.values() for supply in each.supplies))
        return [path for path, each in ports.items() if each.lines]

    def run(self, *command):
        done = subprocess.run(command, cwd=self.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    def configure(self, *options):
        self.said = self.run(*configure_for_amd(), "-Bout", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *options)
        return self

    def words(self, target, source=""):
        """Of the command that compiles the target's source."""
        commands = json.loads(self.read("out/compile_commands.json"))
        [line] = [e["command"] for e in commands if f"/{target}.dir/" in e["command"] and e["file"].endswith(source)]
        return shlex.split(line)

    def link(self, target):
        [script] = self.root.glob(f"out/**/{target}.dir/link.txt")
        return shlex.split(script.read_text())
