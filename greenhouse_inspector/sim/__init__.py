"""The built-in simulator. Nothing that runs on the robot imports it."""
