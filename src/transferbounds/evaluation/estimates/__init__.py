"""What is estimated beside the guarantees, such as the tasks' spread and the calibration."""
