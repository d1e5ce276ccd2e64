"""Options that commands of every family share."""

from pathlib import Path
from typing import Annotated

from typer import Option

_MODEL, _OUTPUT = "Model", "Output"

Model = Annotated[
    str | None,
    Option(help="The encoder: a hub name or a folder. Default: SigLIP base.", rich_help_panel=_MODEL, metavar="M"),
]
Device = Annotated[
    str | None, Option(help="cpu, cuda, cuda:N or mps. Default: a GPU if there is one.", rich_help_panel=_MODEL)
]
Seed = Annotated[int, Option(help="Seed of every split and resampling.", min=0, rich_help_panel=_OUTPUT)]
Out = Annotated[
    Path | None, Option(help="Folder for result.json and report.html.", metavar="DIR", rich_help_panel=_OUTPUT)
]
NoImages = Annotated[
    bool, Option("--no-images", help="Keep pictures out of the result and the report.", rich_help_panel=_OUTPUT)
]
FailAbove = Annotated[
    list[str] | None,
    Option(help="Exit 3 if this headline figure is above the value.", metavar="KEY=VALUE", rich_help_panel=_OUTPUT),
]
FailBelow = Annotated[
    list[str] | None,
    Option(help="Exit 3 if this headline figure is below the value.", metavar="KEY=VALUE", rich_help_panel=_OUTPUT),
]
