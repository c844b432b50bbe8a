"""What the readers of laid-out documents have in common."""

# Above any manual or annual report.
MAX_PAGES = 20_000
# A "heading" wider than this is large or bold prose.
MAX_HEADING = 150
# Browsers clamp spans too; a larger one is a way of saying "all".
MAX_SPAN = 100

_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def compact(grid: list[list[str]]) -> list[list[str]]:
    """Without the columns that are empty throughout, which merged cells and spacing leave."""
    kept = sorted({left for row in grid for left, cell in enumerate(row) if cell})
    return [[row[left] if left < len(row) else "" for left in kept] for row in grid]


def raised(text: str) -> str:
    """A superscript. With plain digits, 12 with note 1 would read as 121."""
    return text.translate(_RAISED) if text.strip().isdigit() else text
