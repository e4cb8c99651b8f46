import re

from workbench.catalog.by_hand import by_hand
from workbench.catalog.dependencies import dependency_named
from workbench.model import Finding
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.projects import find_argument, unported_makefile
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.rules.api.symptoms import MISSING_CMAKE_PACKAGE
from workbench.text.paths import is_compat

_HEADER = re.compile(r"'(.+)' file not found|(\S+\.h\w*): No such file or directory")
_PROGRAM = re.compile(r"([\w+.-]+): (?:command )?not found")
_LIBRARY = re.compile(r"(?:cannot find|unable to find library) -l([\w+.-]+)")
_PYTHON_MODULE = re.compile(r"No module named '?(\w+)|invalid command 'bdist_(wheel)'")
_FETCH = re.compile(
    r"Build step for (\S+) failed|Failed to clone repository: '(.*)'|Each download failed|DOWNLOAD cannot"
)
_OF_THE_SAMPLES = re.compile(
    r"helper_(?:cuda\w*|cusolver|functions|gl|image|math|multiprocess|string|timer)\.h"
    r"|(?:drvapi_error_string|multithreading|nvrtc_helper|rendercheck_\w+)\.h"
)
_NVIDIAS = {"nvc++", "nvfortran", "pgc++", "pgcc", "nvc"}


class MissingDependency(Rule):
    name = "missing-dependency"
    title = "Headers, packages and programs that are not found"
    stage = Stage.FALLBACK
    explanation = (
        "The build needs something that is neither in the repository nor part of ROCm, or does not look where it is."
    )
    examples = (
        Failure("Another library's header", "#include <spectral/mesh.h> // <- here\n"),
        Failure(
            "A package that CMake asks for",
            files={"CMakeLists.txt": "project(mesh CXX)\nfind_package(Spectral REQUIRED) # <- here\n"},
            log=(
                "CMake Error at CMakeLists.txt:2 (find_package):\n"
                '  Could not find a package configuration file provided by "Spectral".\n'
            ),
        ),
        Failure(
            "One that CMake downloads",
            files={"CMakeLists.txt": "project(mesh CXX)\nFetchContent_MakeAvailable(spectral) # <- here\n"},
            log="CMake Error at CMakeLists.txt:2 (FetchContent_MakeAvailable):\n  Build step for spectral failed: 2\n",
        ),
        Failure(
            "A well-known one",
            "#include <mpi.h> // <- here\n",
            log="main.cu:1:10: fatal error: 'mpi.h' file not found\n",
        ),
        Failure(
            "A header that is found, and stops the build itself",
            '#include "mesh.h"\n',
            files={"mesh.h": '#error "no mesh size was found"\n'},
            log=('In file included from main.cu:1:\n./mesh.h:1:2: error: "no mesh size was found"\n'),
        ),
    )

    def _unrelated(self, error: BuildError, context: Context) -> Finding | None:
        patterns = (_HEADER, _PROGRAM, MISSING_CMAKE_PACKAGE, _LIBRARY, _PYTHON_MODULE)
        if (match := next(filter(None, (each.search(error.message) for each in patterns)), None)) is None:
            return None
        name = next(filter(None, match.groups()))
        dependency = dependency_named(name)
        if dependency and match.re is _PROGRAM and name in dependency.package and "-dev" in dependency.package:
            return None  # a program that is named like its library
        if dependency and name.rpartition("/")[2] not in context.tree.by_name:
            title, advice = dependency.title, f"Install it: {dependency.package} on Debian."
        elif match.re is _PYTHON_MODULE and name != "torch":
            title, advice = f"the Python module {name}", "Install it for the Python that the build runs."
        else:
            return None
        word = find_argument(context, error, re.escape(f"-l{name}")) if match.re is _LIBRARY else None
        location = word.location if word else error.location or error.recipe
        message = f"{name} is not found: {title} is a dependency of the project, and has nothing to do with the port"
        return self.finding(location, message, advice=advice, subject=title)

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        if unrelated := self._unrelated(error, context):
            return unrelated
        if fetched := _FETCH.search(error.message):
            advice = (
                "The CUDA build fetches it too. Without a network, name a copy: -D FETCHCONTENT_SOURCE_DIR_NAME=PATH."
            )
            name = next(filter(None, fetched.groups()), "a dependency")
            return self.finding(error.location, f"CMake could not fetch {name}", advice=advice, subject="fetch")
        if program := _PROGRAM.search(error.message):
            if unported_makefile(context, error):
                return None
            advice = "It is NVIDIA's HPC compiler: use hipcc, or amdclang++ for OpenMP and parallel algorithms."
            advice = (
                advice
                if program[1] in _NVIDIAS
                else "Install it where the build runs, or name another in the build file."
            )
            return self.finding(
                error.location or error.recipe, f"the program {program[1]} is not installed", advice=advice
            )
        if package := MISSING_CMAKE_PACKAGE.search(error.message):
            name = package[1] or package[2]
            advice = (
                "The NVIDIA build needs it too. Install its development package, or add its folder to "
                "CMAKE_PREFIX_PATH."
            )
            if "cuda" not in name.lower():
                return self.finding(
                    error.location, f"CMake does not find the package {name}", advice=advice, subject=name
                )
        if not (missing := _HEADER.search(error.message)):
            return None
        header = missing[1] or missing[2]
        tracked = [
            path
            for path in context.tree.by_name.get(header.rpartition("/")[2], [])
            if f"/{path}".endswith(f"/{header}")
        ]
        if kind := by_hand(header):
            advice = kind.advice
        elif tracked:
            folder = tracked[0].removesuffix(header).rstrip("/") or "the repository's root"
            whose = "The port has a shim for it" if is_compat(tracked[0]) else "The repository has it"
            advice = f"{whose}: add {folder} to the AMD build's include path (-I)."
        elif _OF_THE_SAMPLES.fullmatch(header):
            advice = (
                "It is in the folder Common of NVIDIA/cuda-samples, and is no part of CUDA or ROCm. Commit a copy "
                "where the build looks for headers, and port again, so that CUDA's names in it are mapped too."
            )
        else:
            advice = (
                "Install its package, add its folder to the include path (-I), or check out the submodule that has it."
            )
        return self.finding(error.location, f"{header} is not found", advice=advice, subject=header)
