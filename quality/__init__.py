"""Evaluation, calibration and tuning."""
