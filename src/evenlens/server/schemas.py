"""The bodies of the repair server's requests and answers, with their limits."""

import base64
from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, field_validator

from evenlens.errors import InputError

MOST_TEXTS, MOST_VECTORS, MOST_CANDIDATES, MOST_CHARACTERS = 256, 1000, 5000, 2000

Text = Annotated[str, StringConstraints(max_length=MOST_CHARACTERS, pattern=r"[^\s\x00-\x1f]")]
Texts = Annotated[list[Text], Field(min_length=1, max_length=MOST_TEXTS)]
Vector = Annotated[list[float] | str, Field(description="Numbers, or base64 of little-endian float32.")]
Format = Literal["float", "base64"]


class Overrides(BaseModel):
    """A misspelt field is refused, since ignoring it would change the answer in silence."""

    model_config = ConfigDict(strict=True, extra="forbid")

    keep: list[Text] | None = Field(None, description="The attributes to leave alone, whatever the text says.")
    people: bool | None = Field(None, description="Whether the query is about people.")


class EmbeddingsRequest(Overrides):
    input: Text | Texts = Field(description="Queries as text, not as tokens.")
    model: str | None = Field(None, description="Not read: the server has one model, which the answer names.")
    encoding_format: Format | None = "float"
    dimensions: int | None = Field(None, description="If given, it must be the model's width.")
    user: str | None = Field(None, description="Not read.")

    @field_validator("input", mode="before")
    @classmethod
    def _refuse_tokens(cls, given: Any) -> Any:
        if isinstance(given, list) and any(isinstance(one, int | list) for one in given):
            raise InputError(f"The input holds another model's tokens. Send texts. {langchain_hint(MOST_TEXTS)}")
        if isinstance(given, list) and len(given) > MOST_TEXTS:
            raise InputError(f"A request may hold {MOST_TEXTS} texts, not {len(given):,}. {langchain_hint(MOST_TEXTS)}")
        return given


class Embedding(BaseModel):
    object: Literal["embedding"]
    index: int
    embedding: Vector
    truncated: bool = Field(description="Whether the text was too long for the model.")
    changed: bool = Field(description="False where this is the model's own vector, at unit length.")


class Embeddings(BaseModel):
    object: Literal["list"]
    data: list[Embedding]
    model: str
    usage: dict[str, int] = Field(description="Tokens are not counted, so these are 0.")


class RepairRequest(Overrides):
    side: Literal["text", "image"] = "text"
    vectors: list[Vector] = Field(min_length=1, max_length=MOST_VECTORS)
    texts: list[Text] | None = Field(None, max_length=MOST_VECTORS, description="The text of each query vector.")
    encoding_format: Format = "float"


class Vectors(BaseModel):
    vectors: list[Vector]
    changed: list[bool] = Field(description="False for each vector that was only scaled to unit length.")


class ExplainRequest(Overrides):
    text: Text
    vector: Vector | None = Field(None, description="The query's vector, as the model made it. Default: encode `text`.")


class Explained(BaseModel):
    balanced: list[str] = Field(description="The attributes that the repair evens out for this query.")
    kept: list[str] = Field(description="Those that it leaves alone.")
    reasons: list[str]
    evidence: dict[str, str] = Field(description="By attribute, what decided.")
    doubtful: list[str] = Field(description="The attributes whose evidence is weak or disagrees.")
    about_people: bool


class RerankRequest(ExplainRequest):
    candidates: list[Vector] = Field(
        max_length=MOST_CANDIDATES, description="The results' vectors as the model made them, your engine's best first."
    )
    scores: list[float] | None = Field(
        None, description="Your engine's own, on any scale, higher being better. Default: the order stands for them."
    )
    k: int | None = Field(
        None, ge=1, le=MOST_CANDIDATES, description="The last rank to return: 40 for a second page of 20. Default: all."
    )
    groups: dict[str, list[str | None]] | None = Field(None, description="Their labels by attribute, null for none.")


class Reranked(BaseModel):
    order: list[int] = Field(description="Indices of the candidates, best first.")
    warnings: list[str] = Field(description="Why the page may be less fair than it could be. Usually empty.")


class Model(BaseModel):
    id: str
    object: Literal["model"] = "model"
    created: int = 0
    owned_by: str = "evenlens"


class Models(BaseModel):
    object: Literal["list"] = "list"
    data: list[Model]


class Fault(BaseModel):
    message: str
    type: str


class Error(BaseModel):
    error: Fault


def langchain_hint(most: int) -> str:
    """LangChain's defaults send OpenAI's tokens, a thousand texts at a time."""
    return f"With LangChain's OpenAIEmbeddings, set check_embedding_ctx_length=False and chunk_size={most}."


def decode(vectors: Sequence[list[float] | str], width: int) -> np.ndarray:
    try:
        rows = [np.frombuffer(base64.b64decode(v, validate=True), "<f4") if isinstance(v, str) else v for v in vectors]
        with np.errstate(over="ignore"):  # the repair refuses what is not finite
            return np.array(rows, np.float32).reshape(len(rows), width)
    except ValueError as error:
        raise InputError(f"Each vector must be {width} numbers, or their float32 bytes in base64.") from error


def encode(vector: np.ndarray, form: Format | None) -> list[float] | str:
    return base64.b64encode(vector.astype("<f4").tobytes()).decode() if form == "base64" else vector.tolist()
