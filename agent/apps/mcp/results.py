"""What the tools return. An agent pays for every token, so each is small and has a bound."""

from typing import Literal

from pydantic import BaseModel, Field


class Place(BaseModel):
    path: str
    first_line: int
    last_line: int
    personal: bool = Field(description="The page is in the user's personal memory, not in the team's wiki")
    fact: str | None = Field(description="The id, if the passage is a fact")


class Passage(Place):
    text: str
    headings: list[str]
    speaker: str | None
    date: str | None


class Found(BaseModel):
    passages: list[Passage] = Field(description="Best first")
    note: str | None = None


class Citation(Place):
    number: int = Field(description="As in [1] in the text")


class Recalled(BaseModel):
    text: str
    citations: list[Citation]
    tokens: int = Field(description="An estimate of the text's size")
    note: str | None = None


class Lines(BaseModel):
    path: str
    title: str
    first_line: int
    last_line: int
    total_lines: int
    text: str
    note: str | None = None


class Remembered(BaseModel):
    status: Literal["saved", "proposed"]
    fact: str = Field(description="Its id")
    text: str
    path: str
    line: int | None
    proposal: str | None
    replaced: list[str] = Field(description="The facts that it makes outdated")
    note: str | None = None


class Revision(BaseModel):
    commit: str
    author: str
    time: str
    subject: str
    removed: str
    added: str


class Revisions(BaseModel):
    changes: list[Revision] = Field(description="Newest first")
    total: int
    note: str | None = None
