"""The three ways in which a step of a patrol ends early."""


class Refused(Exception):
    """This stop cannot be done. The next one may be."""


class NoAnswer(Exception):
    """A part of the robot is missing or silent, so no stop can be done."""


class Interrupted(Exception):
    """The operator paused or cancelled."""
