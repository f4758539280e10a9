"""The certificate and the report of `certify_scores`."""
