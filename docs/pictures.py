"""Remake docs/pictures from the task pages' own examples: python docs/pictures.py [PAGE ...]

It needs pdftoppm, pdftotext, LibreOffice and the extra text. explore.png comes from the JupyterLab test.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from bs4 import BeautifulSoup
from PIL import Image, ImageChops, ImageOps

DOCS = Path(__file__).resolve().parent
WIDTH = 830  # of a page or slide, in pixels

# For each page: the picture, its file in reports/, its first line, and the line below it (None: page's end).
PICTURES = {
    "first-report": [
        ("verdict", "penguins/report.pdf", "Clusters in penguins", "Values are medians"),
        ("first-report", "penguins/report.pdf", "Clusters in penguins", None),
    ],
    "customers": [("customers", "orders/deck.pptx", "Segment “Big spenders” holds", None)],
    "survey-segments": [("survey", "survey/brief.pdf", "Respondent segments", "How the segments compare")],
    "topics": [("topics", "messages/report.pdf", "Clusters in messages", "How sure this is")],
    "own-clustering": [("own-clustering", "geyser/report.pdf", "Your clusterings$", "Other readings$")],
    "steering": [
        ("steering", "steered/report.pdf", "Edits$", "For stability"),
        ("wave", "next/report.pdf", "Each cluster’s share of", "Why this clustering"),
    ],
    "handing-over": [("handing-over", "final/brief.pdf", "Lapsed$", "Unless marked")],
}


def run(*command: object) -> str:
    return subprocess.run([str(word) for word in command], check=True, stdout=subprocess.PIPE).stdout.decode()


def run_examples(page: str) -> None:
    text = (DOCS / f"{page}.md").read_text("utf-8")
    for language, command in {"sh": ["bash", "-euc"], "python": [sys.executable, "-c"]}.items():
        run(*command, "\n".join(re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)))


def cut(pdf: Path, first: str, below: str | None) -> Image.Image:
    """The part of a PDF between two lines, without page numbers and margins, and joined over a page break."""
    parts: list[Image.Image] = []
    pages = BeautifulSoup(run("pdftotext", "-bbox-layout", pdf, "-"), "html.parser")("page")
    for number, page in enumerate(pages, 1):
        lines = sorted((float(line["ymin"]), " ".join(line.stripped_strings)) for line in page("line"))
        top = 1 if parts else next((y for y, text in lines if re.match(first, text)), None)
        if top is None:
            continue
        end = next((y for y, text in lines if below and y > top and re.match(below, text)), None)
        scale = WIDTH / float(page["width"])
        run("pdftoppm", "-r", 72 * scale, "-f", number, "-singlefile", "-png", pdf, "page")
        image = Image.open("page.png").convert("RGB")
        image = image.crop((0, (top - 1) * scale, image.width, ((end or lines[-1][0]) - 1) * scale))
        _, upper, _, lower = ImageChops.invert(image).getbbox() or (0, 0, 0, 0)
        parts.append(image.crop((0, upper, image.width, lower)))
        if end or not below:
            break
    whole = Image.new("RGB", (parts[0].width, sum(part.height + 20 for part in parts)), "white")
    for place, part in enumerate(parts):
        whole.paste(part, (0, sum(above.height + 20 for above in parts[:place])))
    return whole.crop(ImageChops.invert(whole).getbbox())


def main(pages: list[str]) -> None:
    for page in pages:
        with tempfile.TemporaryDirectory() as folder:
            shutil.copytree(DOCS.parent / "examples", Path(folder, "examples"))
            os.chdir(folder)
            run_examples(page)
            for name, file, first, below in PICTURES[page]:
                source = Path("reports", file)
                if source.suffix == ".pptx":
                    run("soffice", "--headless", "--convert-to", "pdf", "--outdir", source.parent, source)
                image = ImageOps.expand(cut(source.with_suffix(".pdf"), first, below), 16, "white")
                image = ImageOps.expand(image, 1, "lightgrey").quantize(256, Image.Quantize.MAXCOVERAGE)
                image.save(DOCS / "pictures" / f"{name}.png", optimize=True)
            os.chdir(DOCS)


if __name__ == "__main__":
    main(sys.argv[1:] or list(PICTURES))
