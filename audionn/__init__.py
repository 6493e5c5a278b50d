"""What every neural net shares: mel spectra, devices, stored weights and the training loop."""
