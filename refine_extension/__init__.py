"""The OpenRefine extension. It is a package only so that the wheel carries it."""
