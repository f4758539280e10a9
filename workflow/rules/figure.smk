rule figure:
    """Draw a study's figure and judge its claims."""
    input:
        wiring.inputs("figure"),
    output:
        table="results/figure/{key}.parquet",
        png=report("results/figure/{key}.png", "../report/figure.rst", **wiring.report_labels()),
        pdf="results/figure/{key}.pdf",
        caption="results/figure/{key}.txt",
        bounds="results/figure/{key}.bounds.parquet",
    log:
        "results/logs/figure/{key}.log",
    priority: wiring.priority("figure")
    group:
        wiring.group("figure")
    conda:
        "../../environment.yml"
    resources:
        mem_mb=wiring.memory("figure"),
        runtime=wiring.runtime("figure"),
    params:
        worker=wiring.command("figure"),
        caption=lambda wildcards, output: Path(output.caption),
    shell:
        "{params.worker} {threads}"
