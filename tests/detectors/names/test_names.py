from collections import Counter
from itertools import permutations

import polars as pl
import pytest
from people import spoiled

import lowlift
from lowlift.detectors.names import detector
from lowlift.evidence.profiled import ProfiledTable
from lowlift.evidence.settings import Settings
from lowlift.runtime.resources import Resources
from lowlift.table import Table
from lowlift.table.dataset import Dataset

PUBLISHERS = {
    "Oxford University Press": 60,
    "Journal of Biological Chemistry": 40,
    "Taylor and Francis": 30,
    "Lantern House": 30,
    "Marlow Finch": 25,
    "Elm Street Books": 20,
    "Royal Society of Chemistry": 20,
}


WORDS = "Amber Birch Cedar Delta Ember Fjord Grove Heath Ivory Jade Kelp Larch Moss Oak".split()  # noqa: SIM905


def merges(counts, **columns):
    table = pl.DataFrame({"name": list(Counter(counts).elements()), "other": "same", **columns})
    return merges_in(table)


def merges_in(table, least=0.5):
    findings = lowlift.scan(table).findings.filter(pl.col("confidence") >= least, kind="name")
    return dict(findings["value", "suggestion"].rows())


def links_in(table):
    """What the detector proposes, however the scorer would weigh it."""
    dataset = Dataset.from_table(Table.from_text(table))
    return detector.find_other_names(ProfiledTable.of(dataset, Settings(), Resources())).cells


@pytest.mark.parametrize(
    ("variant", "usual"),
    [
        ("OUP", "Oxford University Press"),
        ("J Biol Chem", "Journal of Biological Chemistry"),
        ("Taylor & Francis", "Taylor and Francis"),
        ("The Lantern House", "Lantern House"),
        ("Lantern House Ltd", "Lantern House"),
        ("Finch, Marlow", "Marlow Finch"),
    ],
)
def test_another_name_is_listed(variant, usual):
    assert merges(PUBLISHERS | {variant: 4}) == {variant: usual}


def test_standard_lists_and_initials():
    countries = {"United States": 50, "USA": 20, "US": 9, "Germany": 30, "DE": 3, "Austria": 9}
    assert merges(countries | {"Australia": 8}) == {
        "USA": "United States",
        "US": "United States",
        "DE": "Germany",
    }
    assert merges({"Male": 90, "Female": 80, "M": 7, "F": 5}) == {"M": "Male", "F": "Female"}


@pytest.mark.parametrize(
    "pair",
    [
        ("North Harbour School", "South Harbour School"),
        ("Virginia Hall", "West Virginia Hall"),
        ("Monte Verde", "El Monte Verde"),
        ("Deputy Clerk I-CC", "Deputy Clerk III-CC"),
        ("Budget Analyst II", "Budget Analyst III"),
        ("Platform 12A", "Platform 12B"),
        ("Hammond Library, IN", "Hammond Library, LA"),
        ("Douglas Library, TX", "Douglas Library, CO"),
        ("District NV-1", "District DE-1"),
        ("London to Paris", "Paris to London"),
        ("Insured patient", "Uninsured patient"),
        ("CC-BY", "CC-BY-SA"),
        ("CC BY 4.0", "CC BY-NC 4.0"),
        ("Corolla", "Corolla LE"),
        ("Technical Award (Class III)", "Technical Award (Class I)"),
        ("Monetary (Non-Itemized)", "Non-Monetary (Itemized)"),
        ("JavaScript", "Java"),
        ("Intel Core i7 6820HQ", "Intel Core i7 6820HK"),
        ("RNA directed DNA polymerase", "DNA directed RNA polymerase"),
        ("Nidoran♀ Candy", "Nidoran♂ Candy"),
    ],
)
def test_names_of_two_things_stay_apart(pair):
    assert merges(PUBLISHERS | {pair[0]: 30, pair[1]: 3}) == {}


def test_an_ending_that_makes_another_word_is_no_variant():
    offices = [
        "Trésorier adjoint",
        "Secrétaire général",
        "Conseiller municipal",
        "Membre du bureau",
    ]
    counts = dict.fromkeys(offices, 30) | {"Président": 40, "Présidente": 4}
    assert merges(counts) == {}


def test_a_cluster_is_one_pattern_and_only_a_person_merges_it():
    variants = {"OUP": 9, "Oxford Univ Press": 3, "The Oxford University Press": 2}
    table = pl.DataFrame({"name": list(Counter(PUBLISHERS | variants).elements()), "other": "same"})
    done = lowlift.clean(table, fix="all", min_confidence=0)
    names = done.review.filter(kind="name")
    assert set(names["value"]) == set(variants)
    assert names["pattern", "suggestion"].n_unique() == 1
    assert done.changes.filter(kind="name").is_empty()


def test_a_respelled_cell_is_in_its_cluster_too():
    table = pl.DataFrame(
        {"name": list(Counter(PUBLISHERS | {"OUP": 5, "OUP ": 1}).elements()), "other": "same"}
    )
    findings = lowlift.scan(table).findings.with_columns(accept=True)
    merged = lowlift.apply(table, findings)
    assert set(merged.table["name"]) == set(PUBLISHERS)
    assert lowlift.apply(merged.table, findings, undo=True).table.equals(table)


def test_names_in_one_contest_are_two():
    def contests(third):
        rows = [
            (f"Ward {at}", name) for at in range(40) for name in ("Robert Lindqvist", "Ada Moss")
        ]
        rows = [
            (ward, "Robert J. Lindqvist" if third and ward == "Ward 3" and "Rob" in name else name)
            for ward, name in rows
        ]
        rows += [(f"Ward {at}", "Robert J. Lindqvist") for at in range(12) if not third]
        return pl.DataFrame(rows, ["ward", "candidate"], orient="row")

    assert merges_in(contests(third=True), 0.3) == {"Robert J. Lindqvist": "Robert Lindqvist"}
    assert merges_in(contests(third=False), 0.3) == {}


def test_names_that_share_an_identifier_are_one():
    rows = [(f"{word} Review", f"{1000 + 37 * at}-{5000 + at}") for at, word in enumerate(WORDS)]
    table = pl.DataFrame(rows * 12, ["title", "issn"], orient="row")
    renamed = spoiled(table, title=dict.fromkeys([0, 14, 28, 42, 56], "Resin Quarterly"))
    assert merges_in(renamed) == {"Resin Quarterly": "Amber Review"}


def test_addresses_are_no_names():
    hosts = {f"{word.lower()}-house.org": 5 for word in WORDS} | {"the-oak-house.org": 1}
    assert merges(hosts) == {}


def test_a_catch_all_identifier_links_nothing():
    rows = [(f"{word} Supplies", f"V{1000 + 37 * at}") for at, word in enumerate(WORDS)] * 12
    sundry = ["Quill Hire", "Ruby Catering", "Slate Works", "Tern Travel", "Umber Signs"]
    rows += [(payee, "V9999") for payee in sundry] * 2 + [("Resin Goods", "V1000")] * 3
    links = links_in(pl.DataFrame(rows, ["payee", "id"], orient="row")).filter(by_identifier=1)
    assert set(links["suggestion"]) == {"Amber Supplies"}


@pytest.mark.parametrize(("kind", "is_linked"), [(1, False), (0, True)])
def test_like_names_of_other_individuals_stay_apart(kind, is_linked):
    def animal(number, name, kind):
        return f"A{7000 + number}", name, f"kind {kind % 3}", f"coat {kind % 4}", f"town {kind % 5}"

    rows = [animal(at, name, at) for at, name in enumerate(["Flash", *WORDS])] * 4
    rows += [animal(99, "The Flash", kind)] * 2
    table = pl.DataFrame(rows, ["id", "name", "kind", "coat", "town"], orient="row")
    assert bool(len(links_in(table))) == is_linked


def league(*extra):
    games = permutations([f"{word} Rovers" for word in WORDS], 2)
    return pl.DataFrame([*games, *extra], ["home", "away"], orient="row")


def test_columns_that_share_their_names_are_pooled():
    home_only = [("Harbour Athletic", f"{word} Rovers") for word in WORDS]
    table = league(*home_only, ("Oak Rovers", "The Harbour Athletic"))
    assert merges_in(table) == {"The Harbour Athletic": "Harbour Athletic"}
    assert "14 rows of other columns" in lowlift.scan(table, evidence="name").findings["reason"][0]


def test_names_that_meet_in_a_row_are_two():
    assert links_in(league(("Oak Rovers Town", "Jade Rovers"))).height == 1
    assert links_in(league(("Oak Rovers Town", "Oak Rovers"))).is_empty()


@pytest.mark.parametrize(
    ("counties", "preferred"), [(["Ash"], "Sheila Marchbank"), (["Ash", "Elm"], "Shiela Marchbank")]
)
def test_a_spelling_that_one_source_repeats_is_not_preferred(counties, preferred):
    rows = [(county, f"{word} Holt") for word in WORDS for county in ("Ash", "Elm", "Yew")] * 3
    rows += [(county, "Shiela Marchbank") for county in counties] * 14
    rows += [("Fir", "Sheila Marchbank"), ("Yew", "Sheila Marchbank")] * 3
    table = pl.DataFrame(rows, ["county", "candidate"], orient="row")
    assert list(merges_in(table).values()) == [preferred]


@pytest.mark.parametrize("gap", ["\r", "\n"])
def test_a_name_with_a_line_break_is_not_preferred(gap):
    wrapped = f"Oxford University{gap}Press"
    counts = PUBLISHERS | {"Oxford University Press": 2, wrapped: 40}
    assert merges(counts) == {wrapped: "Oxford University Press"}


def test_a_search_that_is_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(detector, "MOST_LINKS", 1)
    names = list(Counter(PUBLISHERS | {"OUP": 4, "J Biol Chem": 4}).elements())
    (note,) = lowlift.scan(pl.DataFrame({"name": names, "other": "same"})).notes
    assert "only 1 of 2 pairs" in note


def test_two_words_that_are_a_few_letters_apart_are_two_things():
    assert lowlift.scan(lowlift.example(), evidence="name").findings.is_empty()


def test_among_many_towns_like_names_in_other_states_are_other_towns():
    firsts = ["Oak", "Pine", "Elm", "Red", "Silver", "Clear", "Round", "Deep", "Cedar", "Lone"]
    seconds = ["Hill", "Lake", "Ridge", "View", "Dale", "Field", "Wood", "Port", "Land", "Point"]
    towns = [f"{first} {second}" for first in firsts for second in seconds]
    towns += [f"The {town}" for town in towns]
    homes = [[at % 23] * 3 + [23 + at % 19] for at in range(len(towns))]  # Names recur elsewhere.
    homes[100] = homes[0]
    lines = [(town, f"S{one}") for town, own in zip(towns, homes, strict=True) for one in own]
    merged = merges_in(pl.DataFrame(lines, ["town", "state"], orient="row"))
    assert {*merged, *merged.values()} == {"Oak Hill", "The Oak Hill"}


def test_names_that_folding_leaves_without_a_word_are_compared():
    names = ["\u037a", "\u037a\u037a", *PUBLISHERS] * 3
    assert len(links_in(pl.DataFrame({"name": names, "other": "same"})))
