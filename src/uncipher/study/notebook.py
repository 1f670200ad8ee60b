"""Aligned text as HTML with no scripts or style sheets, which notebooks would strip."""

from html import escape

from uncipher.core.arrays import Floats

_SHOWN = 2000  # symbols
_LONGEST_WORD = 12  # a longer run may wrap anywhere
_COLUMN = "display:inline-flex;flex-direction:column;text-align:center;white-space:pre;padding:2px 1px"


def _column(above: str, below: str, style: str = "") -> str:
    symbol = f'<span style="opacity:.6;font-size:85%">{escape(above)}&#8203;</span>'
    return f'<span style="{_COLUMN}">{symbol}<span style="{style}">{escape(below)}&#8203;</span></span>'


def as_html(gaps: list[str], symbols: list[str], letters: list[str], confidence: Floats, doubtful: float) -> str:
    html: list[str] = []
    word: list[str] = []

    def end_word(after: str) -> None:
        whole = "".join(word)
        html.append(
            (f'<span style="white-space:nowrap">{whole}</span>' if len(word) <= _LONGEST_WORD else whole) + after
        )
        word.clear()

    def add_gap(gap: str) -> None:
        for character in gap[:_SHOWN]:
            if character.isspace():
                end_word("<br>" if character in "\n\f" else " ")
            else:
                word.append(_column("", character))

    for gap, symbol, letter, sure in zip(gaps, symbols[:_SHOWN], letters, confidence.tolist(), strict=False):
        add_gap(gap)
        shading = f"background:rgba(230,160,30,{0.7 - 0.6 * sure:.2f})" if sure < doubtful else ""
        word.append(_column(symbol, letter, shading))
    if len(symbols) > _SHOWN:
        end_word(f"<p>and {len(symbols) - _SHOWN:,} more symbols</p>")
    else:
        add_gap(gaps[-1].rstrip())
        end_word("")
    return f'<div class="tex2jax_ignore mathjax_ignore" style="font-family:monospace">{"".join(html)}</div>'
