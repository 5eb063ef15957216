"""What a table was understood to say, in plain words. The serving process imports this."""

from pydantic import BaseModel, Field


class ProblemRow(BaseModel):
    name: str
    a: str
    b: str
    choices: int | None = None
    chose_a: float | None = Field(None, description="The share of choices of A.")


class Preview(BaseModel):
    totals: dict[str, int | float] = {}
    examples: list[str] = Field([], description="A few rows, each as a sentence.")
    problems: list[ProblemRow] = Field([], description="The first few.")
    notes: list[str] = Field([], description="What reading had to work out or leave out.")
    warnings: list[str] = Field([], description="Signs that a column or a code was misunderstood.")

    def __str__(self) -> str:
        totals = [f"{label}: {number:,}" for label, number in self.totals.items()]
        problems = [
            f"{row.name}: A pays {row.a}. B pays {row.b}."
            + ("" if row.chose_a is None else f" A was chosen in {row.chose_a:.0%} of {row.choices:,}.")
            for row in self.problems
        ]
        parts = totals, self.examples, problems, self.notes, self.warnings
        return "\n\n".join("\n".join(part) for part in parts if part)
