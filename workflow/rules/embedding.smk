rule embedding:
    """Compute a pretrained model's features, once for all studies."""
    output:
        table="results/embedding/{key}.parquet",
    log:
        "results/logs/embedding/{key}.log",
    priority: wiring.priority("embedding")
    group:
        wiring.group("embedding")
    conda:
        "../../environment.yml"
    threads: wiring.threads("embedding")
    resources:
        **wiring.gpu_resources("embedding"),
        mem_mb=wiring.memory("embedding"),
        runtime=wiring.runtime("embedding"),
    params:
        worker=wiring.command("embedding"),
    shell:
        "{params.worker} {threads}"
