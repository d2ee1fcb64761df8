"""The domains that have a standard, such as countries, phones and IBANs."""
