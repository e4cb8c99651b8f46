from workbench.model import Impact
from workbench.rules.api.rule import Example, Rule


class RunDifference(Rule):
    name = "run-difference"
    title = "Different results"
    impact = Impact.WRONG_RESULT
    explanation = (
        "`hipwb verify` ran the program on the CPU, emulating each GPU, and the host got other results. Varying the "
        "clock, the device, rounding and the order of threads in the baseline does not give them.\n\nThe related "
        "lines lead to the cause: open hazards first, then the operations across lanes, then the launch. If the "
        "difference does not matter, say so with --tolerance, --ignore-lines or --check, or the key I."
    )
    examples = (Example("A project that has not been run", "__global__ void idle() {}\n"),)
