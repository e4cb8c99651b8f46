"""Plans a build, gets consent for it and starts it; or reads a log that was made elsewhere."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from enum import Enum, auto
from pathlib import Path

from workbench.analysis.pool import Pool
from workbench.building.increments import fill_for_build, parallel_environment
from workbench.building.process import BuildProcess
from workbench.building.products import OF_BUILD_SYSTEMS, ProductCheck
from workbench.building.races import may_swap_sources, only_misses_files
from workbench.building.reading import LogReading
from workbench.building.records import BuildRecord, latest_record, new_home
from workbench.building.result import Outcome
from workbench.building.run import Build, BuildPlan, Sources, snapshot_of
from workbench.building.trials import Trials
from workbench.buildsys.kinds import project_at, projects_in
from workbench.buildsys.make.project import MakeProject
from workbench.buildsys.project import Project, Vendor
from workbench.cxx.tree import Tree
from workbench.errors import WorkbenchError
from workbench.model import Finding, Fix
from workbench.rules.api.context import Setup
from workbench.sandbox.contents import Contents, Texts
from workbench.sandbox.sandbox import Sandbox, Sandboxes
from workbench.storage import consent
from workbench.storage.cache import cache_of, writable_cache_of, writable_user_cache
from workbench.storage.settings import Settings
from workbench.storage.shared_files import read_record, write_record
from workbench.toolchain.code_objects import DeviceCode, device_code_in
from workbench.toolchain.hipcc import Toolchain
from workbench.toolchain.launcher import Launcher
from workbench.toolkit.installation import Toolkit, installed
from workbench.triage.investigation import Investigation
from workbench.triage.problems import Problems
from workbench.triage.trying import Verdict
from workbench.vcs.identity import name_of
from workbench.vcs.repository import Repository

EXPLAIN_SECONDS = 180
_MAX_NAMED = 3
_LOG, _SOURCES = "build.log", "build-sources.json"


class _Serial(Enum):
    UNTRIED = auto()
    ON = auto()
    NO_HELP = auto()


class Builder:
    def __init__(
        self,
        repository: Repository,
        settings: Callable[[], Settings],
        require_toolchain: Callable[[], Toolchain],
        setup: Callable[[], Setup],
        on_change: Callable[[], None],
    ) -> None:
        self.latest: Build | None = None
        self.previous: Build | None = None
        self._repository = repository
        self._settings = settings
        self._require_toolchain = require_toolchain
        self._setup = setup
        self._on_change = on_change
        self._builds = repository.shared_folder / "builds"
        self._watched: Path | None = None
        self._serial = _Serial.UNTRIED
        self._pool = Pool(EXPLAIN_SECONDS, size=1)
        self.trials = Trials(setup, self.sandboxes, on_change)

    @property
    def is_running(self) -> bool:
        return self.latest is not None and self.latest.outcome is Outcome.RUNNING

    @property
    def cache_folder(self) -> Path:
        """For what may be thrown away. It is outside the work tree."""
        return writable_cache_of(self._repository.root)

    def sandboxes(self) -> Sandboxes:
        """Behind a launcher, only the repository is sure to be visible."""
        settings, root, toolchain = self._settings(), self._repository.root, self._setup().toolchain
        behind_launcher = self._repository.git_folder / f"hipwb-sandboxes-{os.getuid()}"
        homes = (behind_launcher,) * 2 if settings.launcher else (self.cache_folder, writable_user_cache() / "runtimes")
        writable = tuple(Path(os.path.normpath(root / os.path.expanduser(each))) for each in settings.writable)
        return Sandboxes(
            root, *homes, Launcher.from_settings(settings), writable, toolchain.clang if toolchain else "cc"
        )

    def why_unconfined(self) -> str:
        """Empty where the kernel keeps commands inside their sandboxes."""
        return self.sandboxes().confinement.why_not

    def _tree(self) -> Tree:
        return Tree(self._repository.root, self._setup().paths)

    def plan(self, targets: tuple[str, ...] = ()) -> BuildPlan:
        """By default for the port's own targets."""
        setup = self._setup()
        targets, scope, toolchain = targets or setup.targets, setup.scope, setup.toolchain
        if not targets:
            raise WorkbenchError("no AMD GPU was found here: name the target to build for, such as --arch gfx90a")
        if toolchain:
            toolchain.check_targets(targets)
        if command := self._settings().build_command:
            return self._as_ported_now(BuildPlan(command, scope, targets))
        project = self._project()
        return self._as_ported_now(
            BuildPlan(project.build_command(targets, toolchain), project.folder, targets, project)
        )

    def _as_ported_now(self, plan: BuildPlan) -> BuildPlan:
        tree = self._tree()
        project = project_at(tree, plan.folder, plan.project.kind if plan.project else self._settings().build_system)
        if project and (project.entry or not project.is_ported or plan.project):
            return replace(plan, on_toolkit=not project.is_ported and "hipcc" not in plan.command, entry=project.entry)
        # Of a command of the user's own, little is known.
        is_untouched = not (project or tree.compat_files or "hip" in plan.command.lower())
        return replace(plan, on_toolkit=is_untouched or "nvcc" in plan.command)

    def toolkit(self) -> Toolkit:
        return installed(self._require_toolchain(), self.sandboxes().shared_home, self._setup().policy.names)

    def _project(self) -> Project:
        scope, kind = self._setup().scope, self._settings().build_system
        projects = projects_in(self._tree(), scope, kind)
        if len(projects) > 1:
            named = ", ".join(project.folder for project in projects[:_MAX_NAMED]) + ", …" * (
                len(projects) > _MAX_NAMED
            )
            raise WorkbenchError(
                f"{len(projects)} projects are here ({named}): choose one with `hipwb port FOLDER` or the key p, "
                "or pass --build-command"
            )
        if not projects:
            missing = f"no {kind} project" if kind else "no build file and no .cu file"
            raise WorkbenchError(f"{missing} is tracked in {scope or 'this repository'}: pass --build-command")
        projects[0].options = self._settings().build_options
        return projects[0]

    def plan_for_nvidia(self) -> BuildPlan:
        project = self._project()
        if (recipe := project.recipe(Vendor.NVIDIA, (), None)) is None:
            raise WorkbenchError(f"--nvidia builds Make and CMake projects: build this {project.kind} one yourself")
        return BuildPlan(recipe.command, project.folder, (), project)

    def _question(self, plan: BuildPlan) -> str:
        return f"building {plan.folder or '.'}" + " for NVIDIA" * (not plan.targets)

    def _asked(self, plan: BuildPlan) -> object:
        """Consent to a confined build is none to one that can change the user's files."""
        return ["unconfined", plan.command] if self.why_unconfined() else plan.command

    def is_confirmed(self, plan: BuildPlan) -> bool:
        return consent.is_given(self._repository.root, self._question(plan), self._asked(plan))

    def confirm(self, plan: BuildPlan) -> None:
        consent.give(self._repository.root, self._question(plan), self._asked(plan))

    def check_confirmed(self, plan: BuildPlan) -> None:
        if not self.is_confirmed(plan):
            risk = f", and can change any of your files, as {why}" if (why := self.why_unconfined()) else ""
            raise WorkbenchError(f"the build command `{plan.command}` is not confirmed{risk}: pass --yes to run it")

    def _new_build(self, title: str, sources: Sources) -> Build:
        root, launcher = self._repository.root, Launcher.from_settings(self._settings())
        snapshot = snapshot_of(sources, self._repository, self._tree(), (str(root), launcher.there(root)))
        problems, reading = Problems(snapshot, self._setup, self._pool), LogReading(self._setup, self._pool)
        return Build(title, problems, reading, self._setup().database, self._on_change)

    def _sources_now(self, folder: str) -> Sources:
        if self.is_running:
            raise WorkbenchError("a build is running: wait for it, or cancel it")
        return Sources.now(self._repository, self._tree(), folder)

    def recall(self) -> None:
        """Reads the last log again, so that its problems' ids also work in a later command."""
        record, log = self.record, cache_of(self._repository.root) / _LOG
        with suppress(OSError, TypeError):  # the cache may be gone, or damaged
            if record and not (log.exists() and log.stat().st_mtime_ns > record.started):
                log, sources = record.home / "log", record.sources
            else:
                sources = Sources(**read_record(log.with_name(_SOURCES)) or {})
            self._adopt(self.replay(log, sources))

    def replay(self, log: Path, sources: Sources) -> Build:
        build = self._new_build(_LOG, sources)
        build.read(log.read_bytes())
        return build

    @property
    def record(self) -> BuildRecord | None:
        """Of the checkout's latest build, whoever started it."""
        return latest_record(self._builds)

    def running_record(self) -> BuildRecord | None:
        return record if (record := self.record) and self._process(record).is_running else None

    def is_current(self, record: BuildRecord, plan: BuildPlan) -> bool:
        """Whether that build was of this plan, and of the files as they are now."""
        sources = Sources.now(self._repository, self._tree(), plan.folder)
        return (record.command, record.targets, record.sources) == (plan.command, plan.targets, sources)

    def _process(self, record: BuildRecord) -> BuildProcess:
        return BuildProcess(record.home, Launcher.from_settings(self._settings()))

    def _may_swap_sources(self, record: BuildRecord | None) -> bool:
        """Given the build that the sandbox holds."""
        project = project_at(self._tree(), record.sources.folder, "make") if record and record.kind == "make" else None
        if not (isinstance(project, MakeProject) and self.sandbox.copy.filled()):
            return False
        return may_swap_sources(project, self.sandbox.written())

    def may_have_raced(self, build: Build) -> bool:
        """The next build then has one job."""
        if self._serial is _Serial.ON and build.outcome is Outcome.FAILED:
            self._serial = _Serial.NO_HELP
        record = self.record
        if not (record and record.kind == "make" and record.is_parallel) or build.outcome is Outcome.CANCELLED:
            return False
        if self._may_swap_sources(record):
            return True
        is_worth_trying = self._serial is _Serial.UNTRIED and build.outcome is Outcome.FAILED
        if is_worth_trying and only_misses_files(build.reading.diagnostics):
            self._serial = _Serial.ON
            return True
        return False

    @property
    def sandbox(self) -> Sandbox:
        """It holds the latest build."""
        return self.sandboxes().kept("build")

    def products(self) -> dict[str, Path]:
        """All that the latest build has written."""
        return {name: file for name, file in self.sandbox.written().items() if not OF_BUILD_SYSTEMS.search(name)}

    def device_code(self) -> DeviceCode:
        return device_code_in(self.products().items())

    def _filled(
        self, plan: BuildPlan, toolchain: Toolchain, toolkit: Toolkit | None, texts: Texts | None, *, has_swapped: bool
    ) -> Sandbox:
        sandbox, last = self.sandbox, self.record
        wanted = (plan.folder, plan.command, toolchain.label, str(sandbox.home), plan.on_toolkit)
        is_same = last and (last.sources.folder, last.command, last.toolchain, last.sandbox, last.on_toolkit) == wanted
        is_doubtful = last and (last.is_trial or (last.is_parallel and has_swapped))
        result = last.result if last and is_same and texts is None and not is_doubtful else None
        contents = Contents.of_work_tree(self._repository.root, self._repository.tracked_paths()).with_texts(
            texts or {}
        )
        fill_for_build(
            sandbox, toolkit.adapted(contents) if toolkit else contents, plan, result.outcome if result else None
        )
        if plan.project:
            plan.project.prepare(sandbox.root / plan.folder)
        return sandbox

    def start(self, plan: BuildPlan) -> Build:
        self._require_toolchain()
        self.check_confirmed(plan)
        return self._start(self._as_ported_now(plan))

    def try_out(self, project: Project, plan: BuildPlan, texts: Texts) -> Build:
        """Builds afresh with `texts` in place of some files. Consent to the plan covers other build files too."""
        self.check_confirmed(plan)
        command = project.build_command(plan.targets, self._require_toolchain())
        return self._start(BuildPlan(command, project.folder, plan.targets, project), texts)

    def take_as_current(self) -> None:
        """For a trial whose texts have been committed."""
        if record := self.record:
            replace(
                record, sources=Sources.now(self._repository, self._tree(), record.sources.folder), is_trial=False
            ).save()

    def _start(self, plan: BuildPlan, texts: Texts | None = None) -> Build:
        toolchain = self._require_toolchain()
        toolkit = self.toolkit() if plan.on_toolkit else None
        with self._repository.locked():
            if other := self.running_record():
                raise WorkbenchError(
                    f"a build is running, started by {name_of(other.author)}: wait for it, or cancel it"
                )
            sources, kind = self._sources_now(plan.folder), plan.project.kind if plan.project else ""
            sources.edited.update((path, text or "") for path, text in (texts or {}).items())
            has_swapped = self._may_swap_sources(self.record)
            is_serial = not plan.project or self._serial is _Serial.ON or has_swapped
            jobs = 1 if is_serial else self._settings().jobs or len(os.sched_getaffinity(0))
            sandbox = self._filled(plan, toolchain, toolkit, texts, has_swapped=has_swapped)
            record = BuildRecord(
                new_home(self._builds),
                plan.command,
                kind,
                plan.targets,
                toolchain.label,
                self._repository.user(),
                sources,
                str(sandbox.home),
                plan.on_toolkit,
                texts is not None,
                self._settings().build_options,
                jobs > 1,
            )
            record.save()
            environment = {**toolchain.environment, "HIP_ARCH": " ".join(plan.targets), "HIP_VERBOSE": "1"}
            environment |= parallel_environment(jobs)
            script = plan.script(sandbox.relocated(plan.command), toolkit)
            self._process(record).start(sandbox, script, plan.folder, environment)
            return self._watch(record)

    def join(self, *, is_opening: bool = False) -> None:
        """Follows a build that another hipwb started. At the start, one that has ended must be of these sources."""
        if (record := self.record) is None or record.home == self._watched:
            return
        with self._repository.locked():  # its starter has finished starting it
            if record.home != self._watched and record.home.exists():
                self._watched = record.home
                if not is_opening or self._process(record).is_running or record.sources.head == self._repository.head():
                    self._watch(record)

    def _watch(self, record: BuildRecord) -> Build:
        folder, tree = record.sources.folder, self._tree()
        plan = BuildPlan(record.command, folder, record.targets, project_at(tree, folder, record.kind))
        build = self._new_build(record.command, record.sources)
        build.repeatable = (folder, plan.command) if self.is_confirmed(plan) else None
        build.on_toolkit = record.on_toolkit
        build.on_end = lambda: record.conclude(build.result)
        self._watched = record.home
        setup = self._setup()
        sandbox = Sandbox(self.sandboxes(), Path(record.sandbox or record.home))
        project = None if record.on_toolkit else plan.project  # CMake leaves out a .cu file only under HIP
        check = ProductCheck(sandbox, tree, setup.scope, project, setup.toolchain, plan.targets)
        build.watch(self._process(record), check, lambda: record.result)
        self._adopt(build)
        return build

    def _adopt(self, build: Build) -> None:
        if self.latest and self.latest.outcome is not Outcome.CANCELLED:
            self.previous = self.latest
        self.latest = build

    def verdict(self, problem: Finding, fix: Fix, *, wait: bool = False) -> Verdict | None:
        return self.trials.verdict(self.latest, problem, fix, wait=wait) if self.latest and problem.log_lines else None

    def investigate(self, problem: Finding) -> Investigation:
        if self.latest is None:
            raise WorkbenchError("there is no build or log to investigate")
        return self.trials.investigate(self.latest, problem, self.cache_folder)

    def read_log(self, title: str, data: bytes) -> Build:
        sources = self._sources_now(self._setup().scope)
        build = self._new_build(title, sources)
        with suppress(OSError):  # it is kept only for `recall`
            write_record(cache_of(self._repository.root) / _SOURCES, **asdict(sources))
            (cache_of(self._repository.root) / _LOG).write_bytes(data)
        build.read(data)
        self._adopt(build)
        self._on_change()
        return build

    def close(self) -> None:
        """A running build goes on."""
        self._pool.close()
        self.trials.close()
