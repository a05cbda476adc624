"""The data for each page, taken from the queries, with no links, wording or markup."""
