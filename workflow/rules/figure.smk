rule figure:
    """Draw a study's figure and judge its claims."""
    input:
        wiring.inputs("figure"),
    output:
        table="results/figure/{key}.parquet",
        png="results/figure/{key}.png",
        pdf="results/figure/{key}.pdf",
        bounds="results/figure/{key}.bounds.parquet",
    log:
        "results/logs/figure/{key}.log",
    group:
        wiring.group("figure")
    conda:
        "../../environment.yml"
    resources:
        mem_mb=wiring.memory("figure"),
        runtime=wiring.runtime("figure"),
    params:
        worker=wiring.command("figure"),
    shell:
        "{params.worker} {threads}"
