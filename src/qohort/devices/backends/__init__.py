"""What runs the jobs. Only `finding` imports without the extra `devices`."""
