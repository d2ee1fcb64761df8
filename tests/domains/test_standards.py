import json
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from world import COUNTRIES, EANS, IBANS, ISSNS, PHONES, STATES

import lowlift
from lowlift import domains
from lowlift.domains import roles

DEGREES = [f"{47 + at / 97:.5f}" for at in range(1, 60)]
ZIPS = [f"{2100 + 37 * at:05}" for at in range(40)]
COLUMNS = {
    "origin": (COUNTRIES, domains.Countries()),
    "country": (["DE", "IT", "FR", "ES", "PT", "NL"], domains.CountryCodes()),
    "lang": (["de", "it", "fr", "es", "pt", "nl"], domains.LanguageCodes()),
    "language": (["French", "Thai", "Hindi"], domains.Languages()),
    "place": (STATES, domains.States("US")),
    "province": (["ON", "QC", "BC", "AB", "NS", "MB"], domains.StateCodes("CA")),
    "currency": (["USD", "EUR", "GBP"], domains.Currencies()),
    "ccy": (["USD", "EUR", "GBP", "JPY", "CHF", "SEK"], domains.CurrencyCodes()),
    "when": (["January", "March", "April", "June", "July"], domains.Months()),
    "month": (["Jan", "Feb", "Mar", "Apr", "May", "Jun"], domains.MonthCodes()),
    "startLat": (DEGREES, domains.Latitudes()),
    "lng": (DEGREES, domains.Longitudes()),
    "zip": (ZIPS, domains.PostalDigits()),
    "postcode": ([f"SW{at} 1AA" for at in range(1, 20)], domains.PostalCodes()),
    "phone": (PHONES, domains.Phones()),
    "fax": ([phone.replace("-", "") for phone in PHONES], domains.PhoneDigits()),
    "journal": (ISSNS, domains.CheckedCodes("ISSN")),
    "account": (IBANS, domains.CheckedCodes("IBAN")),
    "article": (EANS, domains.CheckedDigits(scheme="EAN")),
}


def profile_of(name, cells):
    values, counts = pl.Series("cells", cells * 5).value_counts().sort("cells")
    return roles.profile_column(name, values, counts.to_numpy().astype(np.int64))


def has_standard(kind):
    return "standards" in kind.__module__


@pytest.mark.parametrize("name", COLUMNS)
def test_a_standard_is_recognised_and_changes_neither_proofs_nor_role(name, monkeypatch):
    cells, domain = COLUMNS[name]
    profile = profile_of(name, cells)
    assert profile.domain == domain
    monkeypatch.setattr(roles, "DOMAINS", [one for one in roles.DOMAINS if not has_standard(one)])
    plain = profile_of(name, cells)
    assert (plain.domain.proofs, plain.role) == (domain.proofs, profile.role)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("cuisine", ["French", "Thai", "Italian", "Greek", "Korean", "Chinese"]),
        ("pupil", ["Georgia", "Jordan", "Chad", "April", "Ann", "Bob"]),
        ("grade", ["AD", "AE", "BA", "BB", "BD", "CA"]),
        ("height", DEGREES),
        ("long jump", DEGREES),
        ("part", ZIPS),
        ("order", PHONES),
        ("barcode", [str(int(code) + 1) for code in EANS]),
    ],
)
def test_a_look_alike_has_no_standard(name, cells):
    assert not has_standard(type(profile_of(name, cells).domain))


def test_rules_keep_every_standard(tmp_path):
    table = pl.DataFrame({name: (cells * 40)[:120] for name, (cells, _) in COLUMNS.items()})
    lowlift.scan(table, evidence=["format"]).save_rules(path := tmp_path / "rules.json")
    stored = {one["name"]: one["domain"] for one in json.loads(path.read_bytes())["columns"]}
    assert stored["place"] == {"kind": "states", "country": "US"}
    later = lowlift.scan(table.head(2), rules=path, evidence=["format"])
    assert [one.domain for one in later.columns] == [domain for _, domain in COLUMNS.values()]


def test_a_table_with_no_standard_loads_none_of_their_libraries():
    program = """
import sys, lowlift, polars
lowlift.scan(polars.DataFrame({"id": range(10**7, 10**7 + 60), "kind": ["red", "tan", "sky"] * 20}))
print(*sys.modules.keys() & {"babel", "phonenumbers", "stdnum", "email_validator", "pycountry"})
"""
    assert not subprocess.check_output([sys.executable, "-c", program], text=True).strip()
