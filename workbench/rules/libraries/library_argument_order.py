import re

from workbench.cxx.functions import is_generic
from workbench.cxx.symbols import without_template_arguments
from workbench.model import Finding, Fix, Location, Related, Safety
from workbench.rules.api.build_error import BuildError
from workbench.rules.api.context import Context
from workbench.rules.api.locating import match_near
from workbench.rules.api.rule import Failure, Rule
from workbench.rules.api.stage import Stage
from workbench.toolchain.diagnostic import Step

_FAILED_CALL = re.compile(r"no matching (?:member )?function for call to '(\w+)|undeclared identifier '(\w+)'")
_MISMATCH = re.compile(r"no known conversion from '(.+?)'.* to '(.+?)'.* for (\w+) argument")
_REQUESTED = re.compile(r"(?:specialization|function) '(.*)' requested here")
# CUB's sums are shorthands: (class, shorthand) gives the general call, and what it takes after how many arguments.
_GENERAL_FORMS = {
    ("DeviceScan", "ExclusiveSum"): ("ExclusiveScan", 4, "{sum}, {zero}"),
    ("DeviceScan", "InclusiveSum"): ("InclusiveScan", 4, "{sum}"),
    ("DeviceReduce", "Sum"): ("Reduce", 5, "{sum}, {zero}"),
    ("BlockScan", "ExclusiveSum"): ("ExclusiveScan", 2, "{zero}, {sum}"),
    ("BlockScan", "InclusiveSum"): ("InclusiveScan", 2, "{sum}"),
    ("BlockReduce", "Sum"): ("Reduce", 1, "{sum}"),
    ("WarpScan", "ExclusiveSum"): ("ExclusiveScan", 2, "{zero}, {sum}"),
    ("WarpScan", "InclusiveSum"): ("InclusiveScan", 2, "{sum}"),
    ("WarpReduce", "Sum"): ("Reduce", 1, "{sum}"),
}


class LibraryArgumentOrder(Rule):
    name = "library-argument-order"
    title = "Faults inside a library"
    stage = Stage.SPECIFIC_ERRORS
    explanation = (
        "The call that fails is the library's own: one of its functions passes arguments to another in the wrong "
        "order or number. Upgrade the library, or avoid that function by calling the general form yourself. "
        "An edit to the installed header would be lost, and nobody else would have it."
    )
    examples = (
        Failure(
            "A block-wide sum whose shorthand leaves out an argument",
            """
            #include <hipcub/hipcub.hpp>
            using Scan = hipcub::BlockScan<long, 128>;
            __global__ void offsets(long *counts) {
              __shared__ Scan::TempStorage storage;
              Scan(storage).ExclusiveSum(counts[threadIdx.x], counts[threadIdx.x]); // <- here
            }
            """,
            log=(
                "/opt/rocm/include/hipcub/block/block_scan.hpp:190:20: error: "
                "no matching member function for call to 'exclusive_scan'\n"
                "main.cu:5:17: note: in instantiation of member function 'hipcub::BlockScan<long, "
                "128>::ExclusiveSum' requested here\n"
            ),
            becomes=".ExclusiveScan(counts[threadIdx.x], counts[threadIdx.x], static_cast<long>(0), hipcub::Sum());",
            needs="hipcub/hipcub.hpp",
        ),
        Failure(
            "The caller's own arguments out of order",
            """
            #include <hip/hip_runtime.h>
            hipError_t clear(int *cells) { return hipMemset(0, 64, cells); }
            """,
            log=(
                "main.cu:2:39: error: no matching function for call to 'hipMemset'\n"
                "/usr/include/hip/hip_runtime_api.h:3527:12: note: candidate function not viable: no known "
                "conversion from 'int *' to 'size_t' (aka 'unsigned long') for 3rd argument; dereference the "
                "argument with *\n"
            ),
        ),
    )

    def in_error(self, error: BuildError, context: Context) -> Finding | None:
        failed = _FAILED_CALL.search(error.message)
        call = next((each for each in error.steps(Step.INSTANTIATION) if each.location), None)
        if not (failed and error.is_in_library and call and call.location) or "/c++/" in error.frames[0].frame.path:
            return None
        if failed[2] and "dependent base" not in error.diagnostic.full_text:
            return None
        requested = "".join(_REQUESTED.findall(call.frame.message))
        mismatch = _MISMATCH.search(error.diagnostic.full_text)
        if (mismatch and _is_users_type(mismatch[1], requested)) or any(
            each.location for each in error.steps(Step.CANDIDATE)
        ):
            return None
        names = re.findall(r"\w+", without_template_arguments(requested)) or ["the library"]
        inner = failed[1] or failed[2]
        advice = (
            f"Your call of {names[-1]} is not what fails. Inside {error.frames[0].shown}, the library calls {inner}"
        )
        advice += (
            f" with {mismatch[1]} as the {mismatch[3]} argument, where {mismatch[2]} belongs."
            if mismatch
            else ", and none fits."
        )
        related = [
            Related(each.shown, each.frame.excerpt or each.frame.message)
            for each in error.steps(Step.HERE, Step.CANDIDATE)[:3]
        ]
        message = f"the fault is inside the library: {names[-1]} calls {inner} with its arguments out of order"
        if not mismatch:
            message = f"the fault is inside the library: {names[-1]} calls {inner} with arguments that do not fit"
        fix = _general_call(context, call.location, names, requested)
        return self.finding(call.location, message, fix, advice=advice, related=related)


def _is_users_type(misfit: str, requested: str) -> bool:
    """Whether what does not fit is a class that the user passed in, for which the library is not to blame."""
    name = misfit.removeprefix("const ").strip(" :*&")
    return not re.fullmatch(r"[a-z_ ]+", name) and name in requested.partition("<")[2]


def _general_call(context: Context, location: Location, names: list[str], requested: str) -> Fix | None:
    form = _GENERAL_FORMS.get((names[-2], names[-1])) if len(names) > 2 else None
    found = match_near(context, location, rf"\b({names[-1]})\s*\(") if form else None
    if form is None or found is None:
        return None
    (general, count, extra), (source, call) = form, found
    arguments = source.arguments(call.end() - 1)
    if len(arguments) < count:
        return None
    is_device_wide = names[-2].startswith("Device")
    # A plain 0 would make the sum an int.
    element = re.search(r"<(?:const )?([\w ]+?) ?\*?[,>]", requested)
    if element is None:
        return None
    zero = f"static_cast<{element[1]}>(0)"
    if is_generic(source, call.start()):
        value = source.text[slice(*arguments[2 * is_device_wide])]
        zero = f"std::decay_t<decltype({f'*({value})' if is_device_wide else value})>(0)"
    written = re.search(rf"(\w+)\s*::\s*{names[-2]}\s*::\s*\Z", source.code[max(call.start() - 80, 0) : call.start()])
    namespace = written[1] if is_device_wide and written else names[0]
    end = arguments[count - 1][1]
    edits = (
        source.edit(*call.span(1), general),
        source.edit(end, end, ", " + extra.format(sum=f"{namespace}::Sum()", zero=zero)),
    )
    look_at = "Check that the sum starts from a zero of the elements' type."
    return Fix(f"Call {general} in place of {names[-1]}", Safety.REVIEW, edits, look_at=look_at)
