"""Reading the outcome: classes, a measurement, or a status with its time."""
