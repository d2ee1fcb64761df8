"""Cells that violate an approximate functional dependency, such as postcode -> city.

A *group* is the rows that share a value of the determinant. Its *usual* value is its commonest
value of the dependent, and its rows with any other value are the *dissent*.
"""
