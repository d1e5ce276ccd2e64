"""What a captioner is asked, and what it answers."""

import re
from dataclasses import dataclass, replace

from evenlens.errors import InputError
from evenlens.results.generation import Status

SENTENCE_PROMPT = "Write a caption of one short sentence for this photo."
DESCRIPTION_PROMPT = "Describe this image."
SENTENCE_TOKENS = 48
_TAG = r"(?:think|thinking|thought|reasoning)[>\]▷]"
REASONING_ENDS = re.compile(rf"[<\[◁]/{_TAG}", re.IGNORECASE)
_REASONING_STARTS = re.compile(rf"\A\s*[<\[◁]{_TAG}", re.IGNORECASE)
_ANSWER_TAGS = re.compile(r"</?answer>|<\|(?:begin|end)_of_box\|>")


@dataclass(frozen=True)
class Answer:
    """A captioner's whole text for one image. `status` is None if nothing went wrong; `reason` explains an error."""

    text: str
    status: Status | None = None
    reason: str = ""

    @classmethod
    def of(cls, text: str, cut: bool = False) -> "Answer":
        return cls(text, "cut" if cut else None) if any(map(str.isalnum, text)) else cls("", "blank")

    def without_reasoning(self) -> "Answer":
        """The answer less a thinking model's reasoning, whose opening tag is often in the prompt alone."""
        text = _ANSWER_TAGS.sub("", _REASONING_STARTS.split(REASONING_ENDS.split(self.text)[-1])[0])
        return Answer.of(text, self.status == "cut") if self.usable else replace(self, text=text)

    @property
    def usable(self) -> bool:
        """Whether it describes the image, and so may be counted as a caption."""
        return self.status in (None, "cut")

    @property
    def worth_keeping(self) -> bool:
        """Whether to cache it. Asking again may cure a blank or an error."""
        return self.status not in ("blank", "error")


def default_prompt(max_tokens: int | None) -> str:
    return SENTENCE_PROMPT if max_tokens is None else DESCRIPTION_PROMPT


def out_of_tokens(name: str, max_tokens: int) -> InputError:
    return InputError(
        f"{name} used up its limit of {max_tokens:,} tokens on reasoning, and gave no caption. Raise --max-tokens, "
        f"say to {max(4096, 4 * max_tokens)}, or use a model that does not think first."
    )
