"""The route that checks alt text as it is published."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from typing import Annotated, Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from evenlens.errors import InputError
from evenlens.server.router import request_example, v1_router
from evenlens.server.schemas import MOST_TEXTS
from evenlens.workflows.captions.check import check_content
from evenlens.workflows.captions.house import Editor, HouseStyle

MOST_CHARACTERS = 1_000_000  # in one request
_SUFFIXES = {"text": None, "html": ".html", "markdown": ".md", "mdx": ".mdx", "jsx": ".jsx", "vue": ".vue"}
_EXAMPLE = {"texts": ["An elderly woman waves from her porch.", "A red bicycle."], "strip": ["gender", "age"]}


class CheckRequest(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    texts: Annotated[list[str], Field(min_length=1, max_length=MOST_TEXTS)] = Field(
        description=f"Alt texts, or whole pages in another `format`. {MOST_CHARACTERS:,} characters in all."
    )
    format: Literal["text", "html", "markdown", "mdx", "jsx", "vue"] = "text"
    strip: Annotated[list[str], Field(min_length=1)] | None = Field(
        None, description="Default: the house style's kinds."
    )
    lang: Literal["en", "pt"] | None = Field(None, description="For texts that declare or show no language.")


class AltTextFinding(BaseModel):
    line: int
    column: int
    end_line: int
    end_column: int
    kind: str
    words: str
    suggestion: str | None = Field(description="What replaces the words: empty to remove them, null if nothing does.")
    sure: bool = Field(description="If not, `reason` says why a person should decide.")
    reason: str
    text: str = Field(description="The whole alt text.")
    rewritten: str = Field(description="The whole alt text with the suggestions, sure or not.")
    picture: str | None


class Checked(BaseModel):
    clean: bool = Field(description="Whether all its alt text was read, and holds no finding.")
    findings: list[AltTextFinding]
    unread: list[AltTextFinding] = Field(description="Alt texts in a language that has no rules.")
    alt_texts: int = Field(description="How many it holds.")
    fixed: str = Field(description="The text or page with its sure findings mended.")


class CheckResponse(BaseModel):
    clean: bool
    results: list[Checked] = Field(description="One for each of `texts`.")


def caption_routes(house: HouseStyle) -> APIRouter:
    router, worker = v1_router(), ThreadPoolExecutor(1)  # so that a long page holds up no search
    corrections = house.corrections()

    def checked(request: CheckRequest) -> dict[str, Any]:
        style = replace(house.style, strip=request.strip) if request.strip else house.style
        if request.strip and not style.strip:
            raise InputError("'strip' names no kind. Name one, such as gender, or leave it out.")
        editor, results = Editor(replace(house, style=style, lang=request.lang or house.lang), corrections), []
        for index, text in enumerate(request.texts):
            check, fixed = check_content(f"texts[{index}]", text, _SUFFIXES[request.format], editor)
            lists = {name: list(map(asdict, getattr(check, name))) for name in ("findings", "unread")}
            results.append({"clean": check.clean, **lists, "alt_texts": check.texts, "fixed": fixed})
        return {"clean": all(result["clean"] for result in results), "results": results}

    @router.post("/captions/check", response_model=CheckResponse, openapi_extra=request_example(_EXAMPLE))
    async def check(request: CheckRequest) -> dict[str, Any]:
        """Find the guesses about people in alt texts, or in the alt text of pages, and mend the sure ones."""
        if sum(map(len, request.texts)) > MOST_CHARACTERS:
            raise InputError(f"A request may hold {MOST_CHARACTERS:,} characters. Send fewer pages.")
        return await asyncio.get_running_loop().run_in_executor(worker, checked, request)

    return router
