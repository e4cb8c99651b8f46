import posixpath
import re

from workbench.buildsys.differences import Aspect, Difference
from workbench.buildsys.project import Project
from workbench.model import Finding, Impact, Location, Related
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Example, Rule

_MAX_RELATED = 40
_MAX_SEARCHED_FILES = 200
_IMPACTS = {
    Aspect.DEVICE_OPTIMISATION: Impact.PERFORMANCE,
    Aspect.HOST_OPTIMISATION: Impact.PERFORMANCE,
    Aspect.OPENMP: Impact.PERFORMANCE,
    Aspect.DEFINITION: Impact.WRONG_RESULT,
    Aspect.FORCED_INCLUDE: Impact.WRONG_RESULT,
    Aspect.DEVICE_FLOATING_POINT: Impact.WRONG_RESULT,
    Aspect.HOST_FLOATING_POINT: Impact.WRONG_RESULT,
}
_MESSAGES = {
    Aspect.SOURCE: "the AMD build does not compile {files}",
    Aspect.LANGUAGE: "the AMD build compiles {files} as host code",
    Aspect.PRODUCT: "the AMD build does not link {files}",
    Aspect.DEVICE_OPTIMISATION: "the kernels of {files} are not optimised for AMD, as they are by nvcc",
    Aspect.HOST_OPTIMISATION: "the host code of {files} is not optimised in the AMD build",
    Aspect.SEPARATE_COMPILATION: "the AMD build compiles {files} without relocatable device code",
    Aspect.RUN_PATH: "{files} would still look for libraries in {ported}",
}
_WHERE = {Aspect.DEVICE_FLOATING_POINT: "the kernels of ", Aspect.HOST_FLOATING_POINT: "the host code of "}
_SPELLINGS = {
    Aspect.STANDARD: r"--?std[= ]\S+|\w+_STANDARD|(?:cuda|cxx)_std_\d+",
    Aspect.DEVICE_OPTIMISATION: r"-O[0-3s]|CMAKE_BUILD_TYPE",
    Aspect.HOST_OPTIMISATION: r"-O[1-3s]|-Ofast|CMAKE_BUILD_TYPE",
    Aspect.SEPARATE_COMPILATION: r"-dc|--device-c|-rdc\S*|--relocatable-device-code\S*|\w*SEPARABLE_COMPILATION",
    Aspect.DEVICE_FLOATING_POINT: r"--?(?:fmad|ftz)=\w+|-f[\w-]*math\w*|-ffp-contract=\w+|-Ofast",
    Aspect.HOST_FLOATING_POINT: r"-f[\w-]*math\w*|-ffp-contract=\w+|-Ofast",
    Aspect.OPENMP: r"-fopenmp|OpenMP\S*",
    Aspect.RUN_PATH: r"-rpath\S*",
}


class BuildDifference(Rule):
    name = "build-difference"
    title = "Commands that differ from the CUDA build's"
    explanation = (
        "Both builds were run in scratch copies with wrappers for their compilers, and their commands compared. This "
        "difference is no known translation, so the AMD build may make another program.\n\nChange the build file so "
        "that both get the same, or reject the finding if the difference is meant."
    )
    # Only a build shows a difference, and a scan runs none.
    examples = (Example("A project that has not been built", "__global__ void idle() {}\n"),)

    def for_difference(self, difference: Difference, project: Project, context: Context) -> Finding:
        files = (path for path in difference.files[:_MAX_RELATED] if path in context.tree.paths)
        return self.finding(
            _location(difference, project, context),
            difference_text(difference),
            subject=f"{difference.aspect.name} {difference.original} {difference.ported}",
            related=(Related(Location(path, 1), "is built differently") for path in files),
            impact=_IMPACTS.get(difference.aspect),
        )


def difference_text(difference: Difference) -> str:
    first, *others = difference.files
    files = first + f" and {len(others)} more" * bool(others)
    if template := _MESSAGES.get(difference.aspect):
        return template.format(files=files, ported=difference.ported)
    was, now, where = difference.original, difference.ported, _WHERE.get(difference.aspect, "") + files
    if was and now:
        return f"the AMD build has {now} in place of {was}, for {where}"
    return f"the AMD build lacks {was}, for {where}" if was else f"only the AMD build has {now}, for {where}"


def _patterns(difference: Difference) -> list[str]:
    """How a build file may spell it, the surest first."""
    flag = difference.original or difference.ported
    name = posixpath.basename(re.sub(r"\A-(?:include |[DIl])|=.*", "", flag))
    file = posixpath.basename(difference.files[0])
    if difference.aspect in (Aspect.SOURCE, Aspect.LANGUAGE, Aspect.PRODUCT):
        return [re.escape(file), re.escape(posixpath.splitext(file)[0].removeprefix("lib"))]
    spelt = _SPELLINGS.get(difference.aspect) or rf"-[DIl]\S*?{re.escape(name)}"
    return [re.escape(flag), spelt, *[re.escape(name)] * (difference.aspect not in _SPELLINGS), re.escape(file)]


def _location(difference: Difference, project: Project, context: Context) -> Location:
    nearest = context.build_files.nearest(difference.files[0])[:_MAX_SEARCHED_FILES]
    files = [each.file for each in nearest if each.kind == project.kind]
    for pattern in _patterns(difference):
        for file in files:
            # Also in what only NVIDIA's build reads: that is where a lost flag stands.
            if match := re.search(rf"(?m)^[^#\n]*?(?<![\w-])({pattern})(?!\w)", file.text):
                return file.location(match.start(1))
    return Location(project.main_file, 1)
