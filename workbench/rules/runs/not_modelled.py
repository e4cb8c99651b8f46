from workbench.model import Impact
from workbench.rules.api.rule import Example, Rule


class NotModelled(Rule):
    name = "not-modelled"
    title = "What a run on the CPU cannot do"
    impact = Impact.NOTE
    explanation = (
        "The run stopped here, since skipping or guessing could make a wrong port pass. This says nothing against the "
        "code.\n\nVerify with a command that does not reach this line, or run it on a real GPU."
    )
    examples = (Example("A project that has not been run", "__global__ void idle() {}\n"),)
