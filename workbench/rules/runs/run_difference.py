from workbench.model import Impact
from workbench.rules.api.rule import Example, Rule


class RunDifference(Rule):
    name = "run-difference"
    title = "Results that differ between runs"
    impact = Impact.WRONG_RESULT
    explanation = (
        "`hipwb verify` ran the program on a model of each GPU, on the CPU, and the host got other results. Timings, "
        "rounding, the order of atomics and a layout that follows the width do not account for them.\n\nThe related "
        "lines lead to the cause: open hazards first, then the operations across lanes, then the launch."
    )
    examples = (Example("A project that has not been run", "__global__ void idle() {}\n"),)
