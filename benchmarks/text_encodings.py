"""How many small CSV files each way of calling chardet misreads.

    python benchmarks/text_encodings.py [SEED]

The files hold numbers and a column of Faker's towns or surnames, or of ISO 3166-2 regions from pycountry.
"""

import random
import sys
from collections import Counter

import chardet
import pycountry
from faker import Faker

from clusterreport.reading.formats.text import ENCODINGS

LANGUAGES = {
    "de_DE": "cp1252",
    "fr_FR": "cp1252",
    "pl_PL": "cp1250",
    "cs_CZ": "cp1250",
    "ru_RU": "cp1251",
    "el_GR": "cp1253",
    "tr_TR": "cp1254",
}
WESTERN = ("AT", "BE", "BR", "CA", "CH", "CO", "DE", "DK", "ES", "FI", "FR", "GT", "IT", "MX", "NO", "PT")
CALLS = {
    "as shipped": ENCODINGS,
    "without cp1250": [name for name in ENCODINGS if name != "cp1250"],
    "every encoding": None,
}


def csv_text(words: list[str], rng: random.Random) -> str:
    rows = (f"{rng.gauss(0, 5):.2f},{rng.randrange(100)},{rng.choice(words)}\n" for _ in range(60))
    return "a,b,name\n" + "".join(rows)


def fits(word: str, encoding: str) -> bool:
    return word.encode(encoding, "replace").decode(encoding) == word


def in_seven_languages(seed: int) -> list[tuple[str, str]]:
    """60 files for each language, with 3 to 40 different words, of which some are not ASCII."""
    rng, files = random.Random(seed), []
    for locale, encoding in LANGUAGES.items():
        fake, texts = Faker(locale), []
        fake.seed_instance(seed)
        while len(texts) < 60:
            draw = rng.choice([fake.city, fake.last_name])
            text = csv_text([draw() for _ in range(rng.choice([3, 10, 40]))], rng)
            if fits(text, encoding) and not text.isascii():
                texts.append(text)
        files += [(text, encoding) for text in texts]
    return files


def with_few_accents(seed: int) -> list[tuple[str, str]]:
    """90 cp1252 files in which one to three of 20 regions have an accent."""
    names = sorted(each.name for each in pycountry.subdivisions if each.country_code in WESTERN)
    plain = [name for name in names if name.isascii()]
    accented = [name for name in names if fits(name, "cp1252") and not name.isascii()]
    rng, texts = random.Random(seed), []
    while len(texts) < 90:
        count = rng.randint(1, 3)
        text = csv_text(rng.sample(accented, count) + rng.sample(plain, 20 - count), rng)
        if not text.isascii():
            texts.append(text)
    return [(text, "cp1252") for text in texts]


def is_misread(text: str, encoding: str, candidates: list[str] | None) -> bool:
    content = text.encode(encoding)
    found = chardet.detect(content, include_encodings=candidates)["encoding"]
    return found is None or content.decode(found, "replace") != text


if __name__ == "__main__":
    seed = int(sys.argv[1]) if sys.argv[1:] else 1
    for trial in (in_seven_languages, with_few_accents):
        files = trial(seed)
        for call, candidates in CALLS.items():
            misread = Counter(encoding for text, encoding in files if is_misread(text, encoding, candidates))
            print(f"{trial.__name__}, {call}: {misread.total()} of {len(files)} misread {dict(misread)}")
