rule bounds:
    """Evaluate bounds, each beside its truth."""
    input:
        wiring.inputs("bounds"),
    output:
        table="results/bounds/{key}.parquet",
    log:
        "results/logs/bounds/{key}.log",
    priority: wiring.priority("bounds")
    group:
        wiring.group("bounds")
    conda:
        "../../environment.yml"
    resources:
        mem_mb=wiring.memory("bounds"),
        runtime=wiring.runtime("bounds"),
    params:
        worker=wiring.command("bounds"),
    shell:
        "{params.worker} {threads}"
