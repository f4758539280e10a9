"""What a run returns and stores: the certificate, the model, its sentences and its page."""
