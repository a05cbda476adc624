import pytest

from forge.text.quotes import is_quoted_from


@pytest.mark.parametrize(
    ("quote", "source", "is_quoted"),
    [
        ("costs 1.5 dollars a month", "It **costs** 1.5 dollars, a month.", True),
        ("costs 15 dollars a month", "It costs 1.5 dollars a month", False),
        ("costs 1.5 dollars a month", "It costs 15 dollars a month", False),
        ("C++", "We use C and Go", False),
        ("C++", "We use c++ and Go", True),
        ("Go", "It is good", False),
    ],
)
def test_markup_is_ignored_but_numbers_and_names_must_match(quote, source, is_quoted):
    assert is_quoted_from(quote, source) == is_quoted
