"""What `captions check` finds."""

from dataclasses import dataclass, field

UNREAD = "unread"


@dataclass(frozen=True)
class Finding:
    """`words` guess at a person's `kind`. Lines and columns count from 1, and the end is just after the words.

    `suggestion` replaces the words: "" removes them, and None means that there is none. `rewritten` is the whole
    `text` as it would be. --fix writes it if it is `sure`, and otherwise `reason` says why a person should decide.
    """

    file: str
    line: int
    column: int
    end_line: int
    end_column: int
    kind: str
    words: str
    suggestion: str | None
    sure: bool
    reason: str
    text: str
    rewritten: str
    picture: str | None = None


@dataclass
class CaptionCheck:
    """`findings` are those that remain, in `texts` alt texts of `files` files. `unread` texts are in other languages.

    `computed` texts are filled in by templates, and `silenced` ones are ignored, decided or in the baseline.
    `refused` has a message for each file that could not be read or written. `fixed` counts the findings mended.
    """

    findings: list[Finding] = field(default_factory=list)
    unread: list[Finding] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    files: int = 0
    texts: int = 0
    computed: int = 0
    silenced: int = 0
    fixed: int = 0
    diff: str = ""

    @property
    def clean(self) -> bool:
        """Whether everything was read and nothing was found."""
        return not (self.findings or self.unread or self.refused)
