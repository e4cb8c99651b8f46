"""Has the CUDA build and the ported one recorded, keeps the recordings, and compares them."""

import re
import shlex
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from workbench.building.nvidia import NvidiaCheck, build_with_nvcc
from workbench.building.recording.recorder import NotRecordedError, Recording, record
from workbench.building.recording.source_flags import flags_by_source
from workbench.building.run import BuildPlan
from workbench.buildsys.commands import compilations_of, link_of
from workbench.buildsys.differences import Comparer, Difference
from workbench.buildsys.flags import Flags
from workbench.buildsys.kinds import is_build_file
from workbench.buildsys.nvcc_flags import changed_meanings
from workbench.buildsys.project import FIND_NVCC, Project, Vendor
from workbench.cxx.tree import Tree
from workbench.model import Style
from workbench.rules.api.context import DEFAULT_TARGET, Setup
from workbench.sandbox.contents import Contents, Texts
from workbench.sandbox.sandbox import Sandboxes
from workbench.storage import cache
from workbench.storage.settings import Settings
from workbench.text.changes import Change
from workbench.text.file import digest
from workbench.text.paths import BUILD_FOLDER, GPU_SUFFIXES, SOURCE_SUFFIXES, is_about_building, is_compat, is_leftover
from workbench.text.tree import Stamp, stamp_of
from workbench.toolkit.installation import installed, with_any_host_compiler
from workbench.vcs.repository import Repository

_MAIN = re.compile(r"\bint\s+main\s*\(")


@dataclass(frozen=True)
class BuildComparison:
    differences: Sequence[Difference] = ()
    sources: int = 0  # those that were compared
    why_not: str = ""  # where nothing could be
    stopped_at: str = ""  # where one of the builds could be followed only so far
    never_compiled: Sequence[str] = ()  # GPU sources that the ported build passes over
    options_off: Sequence[str] = ()
    targets: tuple[str, ...] = ()
    products: Sequence[str] = ()  # the programs and shared libraries that the AMD build links
    unbuilt_products: Sequence[
        str
    ] = ()  # those that only NVIDIA's links, and the sources with a main() that are left out
    changed_flags: Sequence[str] = ()  # in sentences


class Observer:
    def __init__(
        self,
        repository: Repository,
        settings: Callable[[], Settings],
        sandboxes: Callable[[], Sandboxes],
        without_port: Callable[[], list[Change]],
    ) -> None:
        """`without_port` gives the changes that turn the files into what they were before the port."""
        self._repository = repository
        self._settings = settings
        self._sandboxes = sandboxes
        self._without_port = without_port
        self._lock = threading.Lock()
        self._latest: tuple[str, BuildComparison] | None = None  # with its key

    def _file(self, scope: str, name: str) -> Path:
        return cache.cache_of(self._repository.root) / f"commands-{digest(scope, 4)}" / name

    def _key(self, setup: Setup, tree: Tree, *, with_port: bool) -> str:
        """The build files' texts, and which files there are, since builds and the translator look for them."""
        own = [path for path in tree.under("") if not (is_compat(path) or is_about_building(path))]
        ports = tree.compat_files if with_port else []
        scripts = (path for path in ports if not path.endswith(SOURCE_SUFFIXES))
        texts = [tree.summary(path, digest) for path in (*filter(is_build_file, own), *scripts)]
        toolchain = setup.toolchain and setup.toolchain.fingerprint
        return cache.key_of(setup.scope, own, ports, texts, self._settings().build_options, toolchain)

    def _contents(self, *, is_unported: bool = False) -> Contents:
        contents = Contents.of_work_tree(self._repository.root, self._repository.tracked_paths())
        return contents.with_changes(self._without_port()) if is_unported else contents

    def _record(self, project: Project, setup: Setup, vendor: Vendor, contents: Contents) -> Recording:
        recipe, sandboxes = project.recipe(vendor, setup.targets, setup.toolchain), self._sandboxes()
        if recipe is None or setup.toolchain is None:
            raise NotRecordedError("only Make and CMake are" if setup.toolchain else "there is no hipcc")
        if recipe.needs_nvcc:  # an installed one may refuse the project's architectures
            toolkit = installed(setup.toolchain, sandboxes.shared_home, setup.policy.names)
            target, contents = shlex.quote((*setup.targets, DEFAULT_TARGET)[0]), with_any_host_compiler(contents)
            on_toolkit = f"rm -rf {BUILD_FOLDER} && HIP_ARCH={target} {toolkit.running(recipe.configure)}"
            with_nvcc = f"{FIND_NVCC} && {recipe.configure} > /dev/null 2>&1"
            recipe = replace(recipe, configure=f"{{ {with_nvcc}; }} || {{ {on_toolkit}; }}")
        return record(contents, project, recipe, setup.toolchain, sandboxes)

    def recording(self, project: Project, setup: Setup, vendor: Vendor, texts: Texts | None = None) -> Recording:
        """With `texts` in place of some files. The CUDA build of a converted port is that from before it."""
        if texts or vendor is Vendor.AMD:
            return self._recording(project, setup, vendor, texts=texts)
        return self._original(project, setup)

    def take_as_current(self, project: Project, setup: Setup, recordings: Mapping[Vendor, Recording]) -> None:
        """For those of texts that have since been committed."""
        for vendor, recording in recordings.items():
            cache.store(*self._kept_in(project, setup, vendor, is_unported=False), [recording])

    def _kept_in(self, project: Project, setup: Setup, vendor: Vendor, *, is_unported: bool) -> tuple[Path, str]:
        file = self._file(setup.scope, f"{vendor.name}{'-unported' * is_unported}".lower())
        files = self._key(setup, project.tree.with_paths(setup.paths), with_port=vendor is Vendor.AMD)
        return file, cache.key_of(files, project.main_file, vendor is Vendor.AMD and setup.targets)

    def _recording(
        self, project: Project, setup: Setup, vendor: Vendor, *, is_unported: bool = False, texts: Texts | None = None
    ) -> Recording:
        file, key = self._kept_in(project, setup, vendor, is_unported=is_unported)
        if texts:
            file, key = file.with_suffix(".trial"), cache.key_of(key, sorted(texts.items()))
        with self._lock:
            for known in cache.load(file, key):
                assert isinstance(known, Recording)
                return known
            contents = self._contents(is_unported=is_unported).with_texts(texts or {})
            recording = self._record(project, setup, vendor, contents)
            cache.store(file, key, [recording])
        return recording

    def _original(self, project: Project, setup: Setup) -> Recording:
        """A dual port has it still, with all that upstream has changed since."""
        return self._recording(project, setup, Vendor.NVIDIA, is_unported=setup.style is Style.CONVERT)

    def learn_flags(self, project: Project, setup: Setup) -> None:
        """For libclang. It can wait for a later build where the CUDA build cannot be recorded."""
        with suppress(NotRecordedError):
            self._keep_flags(self._original(project, setup), setup)

    def _keep_flags(self, recording: Recording, setup: Setup) -> None:
        file = self._file(setup.scope, "flags")
        flags = flags_by_source(recording, setup.root, file.with_name("generated"))
        if flags != self.flags(setup.scope):
            cache.store(file, cache.key_of(), [flags])

    def flags(self, scope: str) -> dict[str, Flags]:
        """By source, as they were last recorded."""
        file = self._file(scope, "flags")
        return _load_flags(file, stamp_of(file))

    def compare(self, project: Project | None, setup: Setup, tree: Tree) -> BuildComparison:
        """Without a project, the build is a command of the user's own."""
        key, why_not = self._key(setup, tree, with_port=True), "a build command of your own has no CUDA counterpart"
        comparison = self._compare(project, setup) if project else BuildComparison(why_not=why_not)
        comparison = replace(comparison, targets=setup.targets)
        self._latest = key, comparison
        cache.store(self._file(setup.scope, "comparison"), key, [comparison])
        return comparison

    def known_comparison(self, setup: Setup, tree: Tree) -> BuildComparison | None:
        """Only one of the build files as they are now, and of the targets if any are named. This runs nothing."""
        file = self._file(setup.scope, "comparison")
        if not (self._latest or stamp_of(file)):
            return None
        key = self._key(setup, tree, with_port=True)
        if not (self._latest and self._latest[0] == key):
            self._latest = next(((key, each) for each in cache.load(file, key)), None)
        return self._latest[1] if self._latest and setup.targets in ((), self._latest[1].targets) else None

    def _compare(self, project: Project, setup: Setup) -> BuildComparison:
        try:
            ported = self._recording(project, setup, Vendor.AMD)
        except NotRecordedError as error:
            return BuildComparison(why_not=f"the AMD build was not recorded, as {error}")
        never, products = _never_compiled(project, ported), _products(ported, setup)
        programs = [each for each in never if (source := project.tree.get(each)) and _MAIN.search(source.code)]
        left_out = BuildComparison(
            never_compiled=never, options_off=ported.options_off, products=products, unbuilt_products=programs
        )
        try:
            original = self._original(project, setup)
        except NotRecordedError as error:
            self._keep_flags(ported, setup)
            return replace(left_out, why_not=f"the CUDA build was not recorded, as {error}")
        self._keep_flags(original, setup)
        if not any(command.is_nvcc for command in original.commands):
            stopped = f" before it stopped ({original.stopped_at})" * bool(original.stopped_at)
            return replace(left_out, why_not=f"the build without USE_HIP ran no nvcc{stopped}")
        if any(command.is_nvcc for command in ported.commands):
            return replace(left_out, why_not="the AMD build still runs nvcc")
        # hipcc 5 compiles C++11 unless told otherwise.
        comparer = Comparer(str(setup.root), 11 if setup.toolchain and setup.toolchain.version < (6,) else 17)
        return replace(
            left_out,
            differences=comparer.differences(original.commands, ported.commands, are_whole=not ported.stopped_at),
            sources=len(_sources(original) & _sources(ported)),
            stopped_at=ported.stopped_at or original.stopped_at,
            unbuilt_products=[*(each for each in _products(original, setup) if each not in products), *programs],
            changed_flags=changed_meanings(each.words for each in original.commands if each.is_nvcc),
        )

    def build_baseline(self, plan: BuildPlan, setup: Setup, on_line: Callable[[str], None]) -> int | None:
        """With nvcc, which then prints each kernel's figures."""
        contents = self._contents(is_unported=setup.style is Style.CONVERT)
        return build_with_nvcc(contents, plan, self._sandboxes(), on_line, "--resource-usage")

    def check_nvidia(self, plan: BuildPlan, setup: Setup, on_line: Callable[[str], None]) -> NvidiaCheck:
        project = plan.project
        status = build_with_nvcc(self._contents(), plan, self._sandboxes(), on_line)

        def commands(*, is_unported: bool) -> set[str]:
            assert project
            recording = self._recording(project, setup, Vendor.NVIDIA, is_unported=is_unported)
            return {command.shown(str(setup.root)) for command in recording.commands}

        try:
            before, after = commands(is_unported=True), commands(is_unported=False)
        except NotRecordedError as error:
            return NvidiaCheck(status, [], [], str(error))
        return NvidiaCheck(status, sorted(before - after), sorted(after - before))


@lru_cache(maxsize=1)
def _load_flags(file: Path, _version: Stamp) -> dict[str, Flags]:
    return next(iter(cache.load(file, cache.key_of())), {})


def _sources(recording: Recording) -> set[str]:
    return {each.source for command in recording.commands for each in compilations_of(command)}


def _products(recording: Recording, setup: Setup) -> list[str]:
    return sorted({link.output.removeprefix(f"{setup.root}/") for link in map(link_of, recording.commands) if link})


def _never_compiled(project: Project, recording: Recording) -> list[str]:
    """One that another file includes is compiled with that."""
    tree, compiled = project.tree, _sources(recording)
    sources = tree.under(project.folder, GPU_SUFFIXES)
    paths = [path for path in sources if f"{tree.root}/{path}" not in compiled and not is_leftover(path)]
    return [] if recording.stopped_at else tree.without_included(paths)
