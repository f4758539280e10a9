rule factory:
    """Draw one role's tasks, in every replicate."""
    input:
        wiring.inputs("factory"),
    output:
        table="results/factory/{key}.parquet",
    log:
        "results/logs/factory/{key}.log",
    priority: wiring.priority("factory")
    group:
        wiring.group("factory")
    conda:
        "../../environment.yml"
    resources:
        mem_mb=wiring.memory("factory"),
        runtime=wiring.runtime("factory"),
    params:
        worker=wiring.command("factory"),
    shell:
        "{params.worker} {threads}"
