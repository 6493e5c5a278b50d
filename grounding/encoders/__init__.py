"""Pretrained audio and text encoders."""
