rule target:
    """Fit new tasks and measure them."""
    input:
        wiring.inputs("target"),
    output:
        table="results/target/{key}.parquet",
    log:
        "results/logs/target/{key}.log",
    priority: wiring.priority("target")
    group:
        wiring.group("target")
    conda:
        "../../environment.yml"
    threads: wiring.threads("target")
    resources:
        **wiring.gpu_resources("target"),
        mem_mb=wiring.memory("target"),
        runtime=wiring.runtime("target"),
    params:
        worker=wiring.command("target"),
    shell:
        "{params.worker} {threads}"
