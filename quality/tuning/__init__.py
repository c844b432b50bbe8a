"""Training. Nothing here is imported until `groundwell tune` runs."""
