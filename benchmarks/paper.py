"""Rerun the paper's experiments: Tables 5 to 9 into tables.md, and its figures as plots."""

import argparse
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt
import paper_runs as runs
from measuring import markdown
from paper_runs import CappedError, Figures, Subject
from rich.progress import track

import lowlift
from lowlift.phrases import name_items

TABLES = ("adult", "census", "credit_card", "census_wide", "letter", "mushroom")
TAUS = [Fraction(thousandths, 1000) for thousandths in (10, 26, 43, 67, 84, 100)]
NO_RULE = lowlift.Pruning(*[False] * 5)
PAPER_RULES = lowlift.Pruning(split_bound=False)
RULES = {
    **{
        rule: NO_RULE._replace(**{rule: True})
        for rule in ("min_support", "lift_denominator", "support_diff")
    },
    "all": lowlift.Pruning(),
    "the paper's three": PAPER_RULES,
    "with the frequency bound": PAPER_RULES._replace(frequency_bound=True),
}
BLOCKS = ("1", "all", "1/τ − 1", "n/(σmax τ) − 1", "1/(2τ)")
REPAIR_CAPS = 20

Run = Callable[[Subject, Fraction, float], Figures]
Results = dict[tuple[str, str], list[Figures]]
"""By table and series, the figures for each τ up to the first run that was capped."""


def taus_of(table: str) -> list[Fraction]:
    return [tau / 10 for tau in TAUS] if table.startswith("census") else TAUS


def run_all(subjects: dict[str, Subject], cap: float) -> Results:
    series: dict[str, tuple[Run, float]] = {
        **{name: (partial(runs.mine, pruning=rules), cap) for name, rules in RULES.items()},
        **{f"r = {rule}": (partial(runs.mine_almost, rule=rule), cap) for rule in BLOCKS},
        **{
            test: (partial(runs.repair, safety=test), REPAIR_CAPS * cap)
            for test in ("paper", "exact")
        },
        "block cost": (runs.block_cost, REPAIR_CAPS * cap),
    }
    lone_rules = list(RULES)[:3]
    plan = [
        (table, name)
        for table in TABLES
        for name in series
        if name not in lone_rules or table in ("adult", "credit_card")
    ]
    results: Results = {}
    for table, name in track(plan, "Running"):
        (run, limit), results[table, name] = series[name], []
        try:
            for tau in taus_of(table):
                results[table, name].append(run(subjects[table], tau, limit))
        except CappedError, lowlift.MemoryLimitError:
            pass  # A higher τ would cost more still.
    return results


def plot(results: Results, output: Path, title: str, figure: str, series: list[str]) -> None:
    tables = [table for table in TABLES if (table, series[0]) in results]
    page, axes = plt.subplots(
        1, len(tables), figsize=(2.6 * len(tables) + 2, 3), layout="constrained"
    )
    for table, axis in zip(tables, axes, strict=True):
        taus = list(map(float, taus_of(table)))
        for at, name in enumerate(series):
            values = [one[figure] for one in results[table, name]]
            axis.plot(taus[: len(values)], values, ".-", color=f"C{at}", label=name)
            capped = taus[len(values) :]
            axis.plot(
                capped,
                [0.97 - 0.05 * at] * len(capped),
                "x",
                color=f"C{at}",
                transform=axis.get_xaxis_transform(),
            )
        axis.set(title=table, xlabel="τ", yscale="log")
    page.legend(*axes[0].get_legend_handles_labels(), loc="outside right center")
    page.suptitle(f"{title} (× marks a capped run, and those above it)")
    page.savefig(output / f"{title.partition(':')[0].lower().replace(' ', '_')}.png", dpi=70)
    plt.close(page)


def draw_figures(results: Results, output: Path) -> None:
    draw, blocks = partial(plot, results, output), [f"r = {rule}" for rule in BLOCKS]
    draw("Figure 6: seconds to mine", "seconds", ["all", "the paper's three"])
    draw("Figure 7: forbidden itemsets", "itemsets", ["all"])
    draw("Figure 8: dirty rows", "rows", ["all"])
    draw("Figure 9: itemsets visited", "visited", list(RULES)[:5])
    draw("Figure 10: seconds to mine almost forbidden itemsets", "seconds", blocks[:2])
    draw("Figure 11a: almost forbidden itemsets", "itemsets", blocks[:2])
    draw("Figure 11b: other rows that hold one", "rows", blocks[:2])
    draw("Figure 12: seconds for all blocks", "seconds", blocks[2:])
    draw("Figure 14: seconds to repair, less mining", "seconds_without_mining", ["paper", "exact"])
    draw("Figure 15: seconds to repair", "seconds", ["paper", "exact"])


def at_highest(figures: list[Figures], *names: str) -> list[object]:
    return [figures[-1][name] if len(figures) == len(TAUS) else "capped" for name in names]


def frequency_bound_table(results: Results) -> str:
    rows = []
    for table in TABLES:
        pairs = list(
            zip(
                results[table, "the paper's three"],
                results[table, "with the frequency bound"],
                strict=False,
            )
        )
        for figure in ("seconds", "visited"):
            changes = [f"{bounded[figure] / plain[figure] - 1:+.0%}" for plain, bounded in pairs]
            rows.append([table, figure, *changes, *["capped"] * (len(TAUS) - len(pairs))])
    return markdown(["Table", "Figure", *(f"{float(tau)}" for tau in TAUS)], rows)


def repair_table(results: Results) -> str:
    rows = []
    for table in TABLES:
        paper, exact = results[table, "paper"], results[table, "exact"]
        similarities = [one["similarity"] for one in paper if one["dirty"] > one["unrepaired"]]
        span = f"{min(similarities):.2f}–{max(similarities):.2f}" if similarities else ""
        figures = [
            *at_highest(paper, "unrepaired", "seconds"),
            *at_highest(exact, "unrepaired", "seconds"),
        ]
        rows.append([table, span, *at_highest(exact, "dirty"), *figures])
    tests = ["Left, paper's test", "Seconds", "Left, exact test", "Seconds"]
    return markdown(["Table", "Similarity", "Dirty rows", *tests], rows)


def mining_table(results: Results) -> str:
    rows = []
    for table in TABLES:
        ours = at_highest(results[table, "all"], "itemsets", "rows", "seconds", "visited")
        worst = max(one["ratio"] for one in results[table, "block cost"])
        rows.append(
            [table, *ours, *at_highest(results[table, "the paper's three"], "visited"), worst]
        )
    visited = [
        "Visited",
        "Visited with the paper's rules",
        "Default block over plain mining, worst τ",
    ]
    return markdown(["Table", "Itemsets", "Dirty rows", "Seconds", *visited], rows)


def write_tables(subjects: dict[str, Subject], results: Results, output: Path) -> None:
    adult, measures = subjects["adult"].frame, ("lift", "independence", "confidence")
    sizes = [
        [name, one.dataset.height, len(one.dataset.supports), one.frame.width]
        for name, one in subjects.items()
    ]
    least = [
        [name_items(one.items) for one in lowlift.mine(adult, top=5, measure=name)]
        for name in measures
    ]
    examples = lowlift.repair(adult, 0.01).changes.unique(
        "pattern", keep="first", maintain_order=True
    )
    sections = {
        "Table 5": markdown(["Table", "Rows", "Items", "Columns"], sizes),
        "Table 6": markdown(measures, zip(*least, strict=True)),
        "Figures 6 to 9, at the highest τ": mining_table(results),
        "Table 7": frequency_bound_table(results),
        "Table 9": repair_table(results),
        "Figure 16": markdown(
            ["Reason", "Column", "From", "To"],
            examples["reason", "column", "value", "suggestion"].rows(),
        ),
    }
    text = "\n".join(f"## {title}\n\n{table}" for title, table in sections.items())
    (output / "tables.md").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="has mining/")
    parser.add_argument("--output", type=Path, required=True, help="a folder for the results")
    parser.add_argument(
        "--cap", type=float, default=4, help=f"seconds a run; {REPAIR_CAPS} times that a repair"
    )
    given = parser.parse_args()
    given.output.mkdir(parents=True, exist_ok=True)
    subjects = {name: Subject(given.data / "mining" / f"{name}.csv.gz") for name in TABLES}
    lowlift.repair(subjects["credit_card"].frame, 0.1)  # Load the kernels before anything is timed.
    results = run_all(subjects, given.cap)
    draw_figures(results, given.output)
    write_tables(subjects, results, given.output)
