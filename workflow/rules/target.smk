rule target:
    """Fit new tasks and measure them."""
    input:
        wiring.inputs("target"),
    output:
        table="results/target/{key}.parquet",
    log:
        "results/logs/target/{key}.log",
    group:
        wiring.group("target")
    conda:
        "../../environment.yml"
    threads: wiring.threads("target")
    resources:
        mem_mb=wiring.memory("target"),
        runtime=wiring.runtime("target"),
        gpu=wiring.gpus("target"),
        gpu_jobs=wiring.gpu_jobs("target"),
    params:
        worker=wiring.command("target"),
    shell:
        "{params.worker} {threads}"
