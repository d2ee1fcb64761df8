"""What is right in a column of countries, states and the like, although ISO's list lacks it.

That is a former or informal name, a name in another language, or a group such as Africa.
"""

import re
from collections.abc import Iterator

lazy import babel
lazy from babel.core import get_global

from lowlift.domains.standards import iso
from lowlift.text.words import LANGUAGES

_COUNTRIES = """
    Abyssinia, Bechuanaland, Basutoland, Biafra, Bohemia, Ceylon, Formosa, Gold Coast, Kampuchea,
    Malaya, Manchukuo, Persia, Prussia, Rhodesia, Saar, Siam, Soviet Union, Tanganyika, Nyasaland,
    Abkhazia, Artsakh, Nagorno-Karabakh, Ossetia, Somaliland, Transnistria, Tibet, Zanzibar,
    England, Scotland, Wales, Kurdistan, Tahiti, Azores, Madeira, Gaza, West Bank, Antilles,
    Surinam, Kirghizia, Moldavia, Byelorussia, Rumania, Kazakstan, Faeroe Islands, Macau,
    Taipei, Manchuria, Éire, Balkans, Scandinavia, Levant, Maghreb, Sahel, Benelux, MENA,
    EU, EL, EA, EEA, EFTA, OECD, OPEC, ASEAN, BRICS, CIS, EMEA, APAC, LATAM, WLD, EUU, EMU, PRC,
    ROC, ROK, DPRK, KSA, CAR, FRG, GDR, RSA, ENG, SCO, WAL, NIR, XKX, KOS, ROM, UNK, Middle East
"""
_STATES = """
    AA, AE, AP, FM, MH, PW, PQ, NF, DF, Armed Forces, Washington DC, Mexico City, CDMX, Orissa,
    Pondicherry, Uttaranchal, Bavaria, Hesse, Saxony, Thuringia, Rhineland, Westphalia, Pomerania,
    Northeast, Midwest, Southeast, Southwest, Federal
"""
_LANGUAGES = "Farsi, Mandarin, Cantonese, Castilian, Flemish, Gaelic, Creole, Sinhalese, ASL"
_CURRENCIES = "RMB, Renminbi, Sterling, NIS, NTD, BTC, XBT, ETH, Bitcoin"


def of_countries() -> Iterator[str]:
    yield from _split(_COUNTRIES)
    for one in iso.entries("3166-3"):
        yield from (one["alpha_2"], one["alpha_3"], re.split(r",| \(", one["name"])[0])
    yield from get_global("territory_aliases")
    # Islands and regions such as Shetland often stand for themselves. A state of the US does not.
    yield from (one["name"] for one in iso.entries("3166-2") if not one["code"].startswith("US"))
    for locale in _locales():
        yield from (*locale.territories, *locale.territories.values())


def of_states() -> Iterator[str]:
    yield from _split(_STATES)
    yield from (name for one in iso.FEDERATIONS for names in iso.states(one) for name in names)
    yield from (one["name"] for one in iso.entries("3166-2"))
    yield from (*iso.FEDERATIONS, "USA", "UK", *babel.Locale("en").territories.values())


def of_languages() -> Iterator[str]:
    yield from _split(_LANGUAGES)
    yield from (one[field] for one in iso.entries("639-3") for field in ("alpha_3", "name"))
    yield from get_global("language_aliases")
    for locale in _locales():
        yield from locale.languages.values()


def of_currencies() -> Iterator[str]:
    yield from _split(_CURRENCIES)
    for locale in _locales():
        yield from (*locale.currencies, *locale.currencies.values())


def of_months() -> Iterator[str]:
    for locale in _locales():
        for width in ("wide", "abbreviated"):
            yield from locale.months["format"][width].values()


def _split(names: str) -> list[str]:
    return [name.strip() for name in names.split(",")]


def _locales() -> Iterator[babel.Locale]:
    return map(babel.Locale, LANGUAGES)
