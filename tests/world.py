"""Valid values of the domains that have a standard."""

from stdnum import ean, iban, issn

COUNTRIES = [
    *("France", "Germany", "Brazil", "Japan", "Kenya", "Canada", "Norway", "Portugal", "Chile"),
    *("Egypt", "India", "Mexico", "Poland", "Sweden", "Thailand", "Ghana", "Peru", "Spain"),
    *("Italy", "Greece", "Nepal", "Cuba", "Denmark", "Finland", "Ireland", "Morocco", "Uganda"),
]
STATES = ["Alabama", "Arizona", "Colorado", "Delaware", "Florida", "Ohio", "Oregon", "Vermont"]
PHONES = [f"{area}-555-01{at:02}" for area in (202, 312, 503, 617) for at in range(25)]
EANS = [(code := str(400638133393 + 7919 * at)) + ean.calc_check_digit(code) for at in range(40)]
ISSNS = [
    issn.format((code := str(1317847 + 7919 * at)) + issn.calc_check_digit(code))
    for at in range(40)
]
IBANS = [
    f"DE{iban.calc_check_digits(f'DE00{account}')}{account}"
    for account in range(370400440532013000, 370400440532013040)
]
