"""Draw the first round of the README's command, as docs/leaderboard.svg."""

import io
import re
from pathlib import Path

from rich.console import Console

from stoicgen import Ensemble
from stoicgen.display.leaderboard import round_board

if __name__ == "__main__":
    console = Console(record=True, width=104, file=io.StringIO(), markup=False, highlight=False)
    console.print(round_board(1, next(Ensemble.load().rounds("From", random_seed=1))))
    drawing = console.export_svg(title='stoicgen generate --seed "From"', unique_id="board")
    without_web_fonts = re.sub(r"@font-face \{.*?\}", "", drawing, flags=re.DOTALL)
    (Path(__file__).parent.parent / "docs" / "leaderboard.svg").write_text(without_web_fonts, encoding="utf-8")
