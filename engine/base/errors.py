"""How the engine tells a person that it cannot go on."""


class Problem(Exception):
    """The input or the request cannot be used. The message names the cause and the mend."""


class Question(Problem):
    """The file can be read in more than one way, and only its owner knows which.

    `choice` is the field of `Choices` that answers it. The window shows `doubt` beside that
    control; the command line adds `mend`, which names the option.
    """

    def __init__(self, choice: str, doubt: str, mend: str) -> None:
        super().__init__(f"{doubt} {mend}")
        self.choice = choice
        self.doubt = doubt
