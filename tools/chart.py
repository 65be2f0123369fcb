"""Draws the output of `./dev bench engines`, read from standard input, as SVG."""

import math
import re
import sys
from statistics import geometric_mean

RUN = re.compile(r"^(\w+, .*)\nquery .*\n((?:Q.*\n)+)", re.MULTILINE)
RATIO = re.compile(r"^Q\d+(?: +[\d.]+)+ +(\d+\.\d\d) ", re.MULTILINE)
TICKS = (0.25, 0.5, 1, 2, 4, 8, 16, 32, 64)
LABELS, OCTAVE, ROW = 260, 70, 30  # pixels


def across(ratio: float) -> float:
    return round(LABELS + OCTAVE * math.log2(min(max(ratio, TICKS[0]), TICKS[-1]) / TICKS[0]), 1)


def text(x: float, y: float, anchor: str, content: str) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{content}</text>'


def main() -> None:
    runs = RUN.findall(sys.stdin.read())
    width, bottom = across(TICKS[-1]) + 70, ROW * (len(runs) + 1)
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{bottom + ROW}"')
    print(' font-family="sans-serif" font-size="13"><rect width="100%" height="100%" fill="#fff"/>')
    print(text(LABELS, 18, "start", "Settled gain of each query; the bar is the geometric mean"))
    for tick in TICKS:
        shade = "#333" if tick == 1 else "#ddd"
        print(f'<path d="M{across(tick)} {ROW}V{bottom}" stroke="{shade}"/>')
        print(text(across(tick), bottom + 18, "middle", f"{tick}x"))
    for row, (label, lines) in enumerate(runs):
        y = ROW * (row + 1.5)
        ratios = [float(ratio) for ratio in RATIO.findall(lines)]
        for number, ratio in enumerate(ratios):
            colour = "#d1490f" if ratio < 1 / 1.1 else "#1d6fb8"
            place = f'cx="{across(ratio)}" cy="{y + 2 * (number % 7 - 3)}"'
            print(f'<circle {place} r="3" fill="{colour}" opacity=".55"/>')
        mean = geometric_mean(ratios)
        print(f'<path d="M{across(mean)} {y - 12}v24" stroke="#000" stroke-width="3"/>')
        print(text(LABELS - 12, y + 4, "end", label), text(width - 8, y + 4, "end", f"{mean:.2f}x"))
    print("</svg>")


if __name__ == "__main__":
    main()
