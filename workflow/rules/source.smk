rule source:
    """Learn what the source tasks share."""
    input:
        wiring.inputs("source"),
    output:
        table="results/source/{key}.parquet",
    log:
        "results/logs/source/{key}.log",
    priority: wiring.priority("source")
    group:
        wiring.group("source")
    conda:
        "../../environment.yml"
    threads: wiring.threads("source")
    resources:
        **wiring.gpu_resources("source"),
        mem_mb=wiring.memory("source"),
        runtime=wiring.runtime("source"),
    params:
        worker=wiring.command("source"),
    shell:
        "{params.worker} {threads}"
