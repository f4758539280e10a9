"""The certificate, the model and the report of `certify`, and what `predict` and `plan` give."""
