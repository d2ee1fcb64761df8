"""Tables whose columns have types: dataframes and Parquet."""
