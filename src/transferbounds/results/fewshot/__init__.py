"""The certificate, the model and the report of `fewshot`."""
