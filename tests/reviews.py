"""A live review as its page sees it, and a table that has something of everything."""

import json
from collections import Counter
from urllib.request import ProxyHandler, build_opener

import numpy as np
import polars as pl

DIRECT = build_opener(ProxyHandler({}))
CITIES = {
    "Boston": 60,
    "Austin": 50,
    "Denver": 40,
    "Montreal": 24,
    "Montréal": 14,
    "New York City": 30,
    "NYC": 9,
    "Salem": 30,
    "Boston, MA": 3,
    "Austin, TX": 4,
    "Salem, OR": 2,
    "Denver ": 5,
    "Beantown": 1,
}


class Refused(Exception):  # noqa: N818
    pass


class Asker:
    def __init__(self, url):
        self.url = url

    def __call__(self, request, **fields):
        with DIRECT.open(self.url + "ask", json.dumps({"ask": request, **fields}).encode()) as sent:
            reply = json.load(sent)
        if "refusal" in reply:
            raise Refused(reply["refusal"])
        return reply["answer"]

    def table(self):
        """The table as the page shows it."""
        names, texts = self("Status")["columns"], self("Rows", count=1000)["texts"]
        return pl.DataFrame(dict(zip(names, texts, strict=True)))

    def counts(self, column):
        return {one["value"]: one["rows"] for one in self("Values", column=column)["values"]}

    def clusters(self, column):
        found = self("Clusters", column=column)["clusters"]
        return [{member["value"] for member in one["members"]} for one in found]

    def merge(self, column, name, *values):
        return self("Merge", column=column, mergers=[{"values": values, "name": name}])

    def lines(self, **filters):
        return [
            line for card in self("Cards", most=99, **filters)["cards"] for line in card["lines"]
        ]

    def line(self, value, **filters):
        lines = self.lines(**filters)
        return next(one for one in lines if [x["value"] for x in one["changes"]] == [value])

    def decide(self, request, line, text=None, **fields):
        pick = {"id": line["id"], "findings": line["findings"], "text": text}
        return self(request, picks=[pick], **fields)

    def fill_in(self, label, column=None, **answers):
        tried = self("TryForm", label=label, column=column, answers=answers)
        return self("MakeSteps", title=tried["title"], steps=tried["steps"])


def orders():
    """Eight ages are -99, one weight is absurd, and the last row repeats another."""
    random = np.random.default_rng(0)
    cities = random.permutation(list(Counter(CITIES).elements())).tolist()
    height = len(cities)
    ages = random.integers(18, 70, height).astype(str)
    ages[10:18] = "-99"
    weights = [f"{one:.2f}kg" for one in random.normal(2, 0.3, height)]
    weights[24] = "2400.00kg"
    table = pl.DataFrame(
        {
            "id": [str(at) for at in range(1, height + 1)],
            "city": cities,
            "age": ages,
            "weight": weights,
            "code": [f"K{one}" for one in random.integers(10_000, 99_999, height)],
        }
    )
    return pl.concat([table, table[0]])
