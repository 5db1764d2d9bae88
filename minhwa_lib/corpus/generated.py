"""The switches of the demo generator."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class DemoOptions(BaseModel):
    """The size of a demo corpus, and the truths to plant in it.

    Attributes
    ----------
    paintings
        Rows in the corpus, planted duplicates included.
    seed
        The same options give the same bytes.
    genres
        How many of the sixteen genres to keep, largest first.
    crops_per_painting
        The mean number of detail crops cut from a painting.
    genre_from
        ``"arrangement"``: related genres share their symbols and differ in composition.
        ``"inventory"``: each genre has symbols of its own, and composition says nothing.
    era_look
        ``"museum"``: the look that marks an era differs from one museum to the next.
        ``"independent"``: an era looks the same everywhere.
    captions
        ``"informative"`` captions describe their painting; ``"noise"`` captions describe nothing in it.
    leak
        Whether captions betray the genre in ways that masking its name cannot remove.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    paintings: int = Field(default=400, ge=1)
    seed: int = Field(default=0, ge=0)
    genres: int = Field(default=16, ge=2, le=16)
    crops_per_painting: float = Field(default=1.2, ge=0, le=10)
    genre_from: Literal["arrangement", "inventory"] = "arrangement"
    era_look: Literal["museum", "independent"] = "museum"
    captions: Literal["informative", "noise"] = "informative"
    leak: bool = False
