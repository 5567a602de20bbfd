import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.themes.query import Operation, QueryError, Text, parse


def written(query):
    if isinstance(query, Text):
        return f"{query.field}<{query.text}{'…' * query.prefix}>"
    return f"{query.operator}[{' '.join(map(written, query.operands))}]"


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("a b OR c AND d", "OR[AND[<a> <b>] AND[<c> <d>]]"),
        ("a NOT b OR c", "OR[AND[<a> NOT[<b>]] <c>]"),
        ("(a OR b)AND(c OR d)", "AND[OR[<a> <b>] OR[<c> <d>]]"),
        ('NOT("a b" OR c*)', "NOT[OR[<a b> <c…>]]"),
        ("((a OR b) c)", "AND[OR[<a> <b>] <c>]"),
        ("“t cell”*", "<t cell…>"),
        ("IL-2 5'-AMP", "AND[<IL-2> <5'-AMP>]"),
        ("(benzo(a)pyrene OR tar)", "OR[<benzo(a)pyrene> <tar>]"),
        ('one "quote left open', "AND[<one> <quote left open>]"),
        ('"NOT" or', "AND[<NOT> <or>]"),
        ('(Title:"a b" OR mesh:c*) "title:d" e:f', "AND[OR[title<a b> mesh<c…>] <title:d> <e:f>]"),
        ('"a b"[MeSH Terms] OR (c*[ti] d [All Fields])', "OR[mesh<a b> AND[title<c…> <d>]]"),
        ("a[tiab] benzo[a]pyrene", "AND[OR[title<a> abstract<a>] <benzo[a]pyrene>]"),
        ("a - b", "AND[<a> <b>]"),
    ],
)
def test_queries_are_read_as_typed(typed, read):
    assert written(parse(typed)) == read


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("", "no letters"),
        ('"', "no letters"),
        ("*", "no letters"),
        ("a AND", "beside AND"),
        ("OR a", "beside OR"),
        ("(a NOT) b", "beside NOT"),
        ("NOT", "beside NOT"),
        ("(a b", "never closes"),
        ("a b)", "never opened"),
        ("a AND 1991[dp]", "tag"),
        ("a ( )", "no words"),
        ("(" * 500 + "a b" + ")" * 500, "nests"),
        ("a " * 20_000, "longer than"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_query_says_what_is_wrong(typed, message):
    with pytest.raises(QueryError, match=message):
        parse(typed)


@given(st.lists(st.sampled_from(["AND", "OR", "NOT", "(", ")", '"', "*", " ", " ", "a", "-"])).map("".join))
def test_anything_typed_is_a_query_or_gets_one_line(typed):
    try:
        assert isinstance(parse(typed), Text | Operation)
    except QueryError as error:
        assert "\n" not in str(error)
