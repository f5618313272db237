"""From a claim and an inference to a verdict and a diagnostic."""
