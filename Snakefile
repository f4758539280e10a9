# factory -> source -> target -> bounds -> figure. docs/architecture.md explains the stages.

import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

# A checkout runs its own code, wherever it has been moved or copied.
ROOT = Path(str(workflow.current_basedir))
if (ROOT / "src/transferbounds").is_dir():
    sys.path.insert(0, str(ROOT / "src"))

from transferbounds.pipeline.snakemake.wiring import Wiring

wiring = Wiring(workflow, config)


wildcard_constraints:
    key=r"[\w-]+",


rule all:
    """Copy the current results to their fixed names. It has no output, so it always runs."""
    default_target: True
    input:
        wiring.figures(),
        wiring.damaged_inputs,
        wiring.publish_trigger,
    log:
        "results/logs/publish.log",
    localrule: True
    run:
        wiring.publish(input, log[0])


include: "workflow/rules/embedding.smk"
include: "workflow/rules/factory.smk"
include: "workflow/rules/source.smk"
include: "workflow/rules/target.smk"
include: "workflow/rules/bounds.smk"
include: "workflow/rules/figure.smk"


onstart:
    wiring.start()


onerror:
    wiring.report_failures()
    wiring.publish_the_rest()
