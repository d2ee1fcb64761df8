from pathlib import Path

import numpy as np
import polars as pl
import pytest

import lowlift
from benchmarks.people import pair_scores, people, with_copies


@pytest.fixture(scope="module")
def copied():
    return with_copies(people(400), 0.3)


@pytest.fixture(scope="module")
def done(copied):
    return lowlift.dedupe(copied[0])


def entities(table, **options):
    return lowlift.dedupe(table, **options).table["entity"].to_numpy()


def test_copies_with_errors_are_found(copied, done):
    table, truth = copied
    assert done.table.drop("entity", "entity_confidence").equals(table)
    found = done.table["entity"].to_numpy()
    precision, recall, _ = pair_scores(truth, found)
    assert precision > 0.99 and recall > 0.95
    assert done.entities == found.max() and found[0] == 1
    assert list(done.importance)[-1] == "city"


def test_the_order_of_the_rows_does_not_matter(copied, done):
    again = lowlift.dedupe(copied[0].reverse()).table.reverse()
    assert pair_scores(done.table["entity"].to_numpy(), again["entity"].to_numpy())[2] == 1
    assert again["entity_confidence"].equals(done.table["entity_confidence"])


def test_a_table_with_none_says_so(command, tmp_path):
    people(400).write_csv(path := tmp_path / "people.csv")
    assert "Found no duplicates among the 400 rows" in command("dedupe", path).out
    done = lowlift.dedupe(pl.DataFrame({"size": list("SML") * 50, "open": ["yes", "no"] * 75}))
    assert done.entities == 150 and "no column holds names" in done.notes[0]


@pytest.mark.parametrize("copies", [0, 0.3])
@pytest.mark.parametrize("is_joined", [False, True])
def test_twins_and_sons_are_other_people(copies, is_joined):
    table = people(300).with_columns(first_name=pl.lit(people(300, 1)["first_name"]))
    mails = people(40, 2)["email"]
    twins = table[:20].with_columns(first_name=pl.lit("Quentin"), email=mails[:20])
    sons = table[20:40].with_columns(
        born=(pl.col("born").str.to_date() + pl.duration(days=9876)).cast(pl.String),
        email=mails[20:],
    )
    table = pl.concat([table[:40], twins, sons, with_copies(table[40:], copies)[0]])
    if is_joined:
        name = pl.concat_str("first_name", "last_name", separator=" ")
        table = table.select(pl.exclude("first_name", "last_name"), name=name)
    assert len(set(entities(table)[:80])) == 80


def test_jr_is_not_sr():
    names = people(200).select(
        name=pl.concat_str("first_name", "last_name", separator=" "), street="street"
    )
    both = [names[:1].with_columns(pl.col("name") + ending) for ending in (" Jr.", " Sr.")]
    found = entities(pl.concat([*both, names[1:], names[5:40]]))
    assert found[0] != found[1] and found[6] == found[201]


def visits(retyped=False):
    rng = np.random.default_rng(0)
    table, patients = (
        with_copies(people(200), 1) if retyped else (None, rng.integers(200, size=500))
    )
    table = table if retyped else people(200)[patients]
    days = np.datetime64("2015-01-01") + rng.integers(3000, size=len(table)).astype("m8[D]")
    return table.with_columns(seen=days), patients


def test_visits_are_events_unless_the_patient_is_asked_for():
    table, patients = visits()
    done = lowlift.dedupe(pl.concat([table, table[:3]]))
    assert done.entities == 500 and "mostly differ in seen" in done.notes[0]
    found = entities(table, on=["first_name", "last_name", "born"])
    assert pair_scores(patients, found)[2] == 1


def test_people_who_were_typed_again_on_another_day_are_duplicates():
    table, truth = visits(retyped=True)
    assert pair_scores(truth, entities(table))[2] > 0.9
    costs = np.random.default_rng(1).lognormal(4, 1.5, len(table)).round(2)
    assert lowlift.dedupe(table.with_columns(cost=costs)).entities == len(table)


def test_a_source_holds_an_entity_once():
    table = people(100)
    lists = pl.concat([table, table[:50], table[:1]]).with_columns(
        shop=pl.Series(["a"] * 100 + ["b"] * 51)
    )
    assert lowlift.dedupe(lists).entities == 100
    found = entities(lists, source="shop")
    assert found.max() == 101 and (found[1:50] == found[101:150]).all()


def shops():
    names = people(200).select(
        shop=pl.col("last_name") + " Books " + pl.col("city"), street="street"
    )
    return names.with_columns(
        phone=pl.Series([f"555-{at * 7919 % 9000 + 1000}" for at in range(200)])
    )


def test_a_variant_is_never_sure():
    table = shops()
    variants = [
        table[at : at + 1].with_columns(pl.col("shop") + end)
        for at, end in enumerate([" 2", " Ltd"])
    ]
    done = lowlift.dedupe(pl.concat([table, *variants, table[10:30]]), merge=True)
    assert done.table.height == 201 and done.table["shop"].str.ends_with(" 2").sum() == 1


def test_a_variant_among_events_is_never_sure():
    days = np.datetime64("2015-01-01") + np.arange(0, 2000, 10).astype("m8[D]")
    table = shops().with_columns(pl.col("shop") + " 1", inspected=days)
    later = table[:100].with_columns(pl.col("inspected") + pl.duration(days=500))
    variant = table[150:151].with_columns(pl.col("shop").str.replace("1$", "2"))
    done = lowlift.dedupe(pl.concat([table, later, variant, table[160:170]]), merge=True)
    assert done.table.height == 301


def test_equal_rows_with_no_rare_name_are_not_merged():
    rng = np.random.default_rng(0)
    posts = people(40)["last_name"].gather(rng.integers(40, size=600)) + " officer"
    days = np.datetime64("2015-01-01") + rng.integers(3000, size=600).astype("m8[D]")
    table = pl.DataFrame({"post": posts, "hired": days})
    assert lowlift.dedupe(pl.concat([table, table[:30]]), merge=True).table.height == 630


def test_a_merge_keeps_the_best_of_each_cell():
    table = people(200).with_row_index("id")
    ann = {"first_name": "Ann", "last_name": "Lee", "born": "1980-02-03", "street": "4 Mill Lane"}
    ann |= {"city": table["city"].mode().sort()[0], "email": "ann.lee@example.com"}
    versions = [{"email": ""}, {"last_name": "Lea"}, {"street": "4 Mill Lnae", "city": ""}]
    own = pl.DataFrame(
        [{"id": 900 + at} | ann | one for at, one in enumerate(versions)], table.schema
    )
    table = pl.concat([own, table, table[:20].with_columns(pl.col("id") + 500)])
    done = lowlift.dedupe(table, merge=True)
    assert done.table.height == 201 and done.table.row(0, named=True) == {"id": 901} | ann
    assert lowlift.apply(done.table, done.changes, undo=True).table.equals(table)


def test_a_merge_is_logged_undone_and_replayed(copied, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    copied[0].write_csv("people.csv")
    saving = "--changes", "log.csv", "--save-rules", "rules.toml"
    printed = command("dedupe", "people.csv", "--merge", "-o", "out.csv", *saving).out
    assert "Sure groups" in printed and "Doubtful groups" in printed and "example." not in printed
    assert len(set(copied[1])) <= pl.read_csv("out.csv").height < len(copied[1]) - 40
    command("apply", "out.csv", "log.csv", "--undo", "-o", "back.csv")
    assert pl.read_csv("back.csv").fill_null("").equals(copied[0])
    command("apply", "people.csv", "rules.toml", "-o", "again.csv")
    assert Path("again.csv").read_bytes() == Path("out.csv").read_bytes()


def test_answers_hold_are_kept_and_teach(copied, done, tmp_path):
    table, findings = copied[0], done.findings
    assert findings["reason"].str.contains("^the same .*; similar ").any()
    sizes = done.table["entity"].value_counts()
    pairs = findings.filter(pl.col("pattern").is_in(sizes.filter(count=2)["entity"].implode()))
    said = pl.concat([pairs[:1], pairs[-1:]]).with_columns(accept=pl.Series(["no", "yes"]))
    answered = lowlift.dedupe(table, decisions=said)
    answered.save_rules(path := tmp_path / "rules.toml")
    assert "example" not in path.read_text()
    for result in (answered.table, lowlift.dedupe(table.reverse(), rules=path).table.reverse()):
        (row, donor), (other, _) = said["row", "donor_row"].rows()
        assert result["entity"][row] != result["entity"][donor]
        assert result["entity_confidence"][other] == 1
    with pytest.raises(lowlift.LowliftError, match="about other rows"):
        lowlift.dedupe(table.reverse(), decisions=said)


def test_a_no_for_some_branches_parts_the_others():
    table = shops()
    branches = table[:40].with_columns(street=people(40, 5)["street"])
    table = pl.concat([table, branches, table[100:160]])
    found = lowlift.dedupe(table).findings.filter(pl.col("row") < 240)
    assert len(found) == 40
    answered = lowlift.dedupe(table, decisions=found[:20].with_columns(accept=pl.lit("no")))
    assert answered.entities == 240


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"on": ["cty"]}, "the nearest is 'city'"),
        ({"source": "email"}, "names over 64 sources"),
        ({"source": "city", "on": "city"}, "other than the `source`"),
    ],
)
def test_an_option_that_does_not_fit(copied, options, cause):
    with pytest.raises(lowlift.LowliftError, match=cause):
        lowlift.dedupe(copied[0], **options)


@pytest.mark.parametrize("names", [["Ann Lee"], ["Ann Lee", "Ann Lee"], ["", "Bo"], ["", " "]])
def test_tiny_tables(names):
    assert lowlift.dedupe(pl.DataFrame({"name": names}), on="name").entities == len({*names})


def test_a_scan_lists_a_few_sure_groups_and_otherwise_names_the_command(copied):
    table = people(300)
    moved = table[:4].with_columns(city=table["city"][10:14])
    found = lowlift.scan(pl.concat([table, moved]), evidence=["duplicate"])
    assert found.findings["row", "donor_row"].rows() == [(300 + at, at) for at in range(4)]
    assert found.findings["reason"][0].endswith("street, email; different city")
    assert not found.notes and not found.findings["accept"].any()
    assert found.findings["confidence"].max() < 0.5
    wide = pl.concat([table, moved]).with_columns(**{f"mark {at}": at for at in range(100)})
    for other in (with_copies(table, 1)[0], wide):
        (note,) = lowlift.scan(other, evidence=["duplicate"]).notes
        assert "dedupe finds those that are one entity" in note
    assert not lowlift.scan(visits()[0].select("email", "street"), evidence=["duplicate"]).notes


def test_the_next_years_edition_is_not_merged():
    table = shops().with_columns(year=pl.int_range(200) % 20 + 1990)
    editions = table[:3].with_columns(pl.col("year") + 1)
    done = lowlift.dedupe(pl.concat([table, editions, table[10:40]]), merge=True)
    assert done.table.height == 203


def test_a_couple_with_one_address_is_not_merged():
    table = people(300).drop("born")
    partners = table[:5].with_columns(first_name=pl.lit("Quentin"))
    assert (
        lowlift.dedupe(pl.concat([table, partners, table[10:40]]), merge=True).table.height == 305
    )
