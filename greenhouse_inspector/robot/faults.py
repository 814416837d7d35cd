"""The ways in which a step of a patrol ends early."""


class Refused(Exception):
    """This stop cannot be done. The next one may be."""


class NoAnswer(Exception):
    """A part of the robot is missing or silent, so no stop can be done until it is back."""


class Stuck(NoAnswer):
    """Trying again would be unsafe, or of no use."""


class Interrupted(Exception):
    """The operator paused or cancelled."""
