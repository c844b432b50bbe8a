"""Who makes the loop's decisions."""
