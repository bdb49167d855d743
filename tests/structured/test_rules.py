"""Every operator, on JSON values and on the text that a spreadsheet gives."""

import pytest

from tests.structured.replies import ANY_OBJECT, rejection, reply, work

LOOKUP = {"name": "lookup", "parameters": ANY_OBJECT}
NEVER = {"input": "state", "is": "never"}

# For each test: a value, what it is compared with, and whether it holds.
SAME = [
    ("Approve ", "approve", True),
    ("approve", "approved", False),
    ("1,200.50", 1200.5, True),
    (1.0, 1, True),
    ("007", "7", False),
    ("007", 7, True),
    ("123456789012345679", 123456789012345679, True),
    ("123456789012345679", 123456789012345680, False),
    ("TRUE", True, True),
    (1, True, False),
    ("2026/3/1", "2026-03-01", True),
    ("2026年3月1日", "2026-03-01 00:00:00", True),
    ("2026-03-01 10:00", "2026-03-01 11:00", False),
    ("b，a", ["A", "B"], True),
    ('["a"]', ["a", "b"], False),
    ("a, b", ["a"], False),
    ("1; 2", [2.0, 1.0], True),
    ('{"b": 1, "a": 2}', {"a": 2, "b": 1}, True),
    ("", None, True),
    (None, 0, False),
]
MEMBERS = [
    (["a", "b"], "B", True),
    (["ab"], "a", False),
    ('["1", "2"]', 2, True),
    (["007"], "7", False),
    (["2026/3/1"], "2026-03-01", True),
    ("Order A-1045.", "a-1045", True),
    ("Order A-1045.", "A-104", False),
    ("Order A-1045.", "1045", False),
    ("A-10450, then A-1045", "A-1045", True),
    ("订单A-1045还没到", "A-1045", True),
    ("买了2个骰子3天", "骰子", True),
    ("a+b (c)", "(c)", True),
    (["a", "b"], ["b", "a"], True),
    (None, "a", False),
    (["a"], None, False),
]
# The first is the smaller.
ORDERED = [
    (500, 500.01),
    ("9", "10"),
    ("-.5", 0),
    (" 999 ", "1,000"),
    (500, "¥500.01"),
    ("-$1,200.00", "89元"),
    (1499, "1.5E+03"),
    ("2026/5/31", "2026-06-01"),
    ("2026年9月9日", "2026.10.1"),
    ("2026-05-31T23:59:59Z", "2026-06-01 08:30"),
]


def holds(value, **test):
    rule = {"name": "Probe", "when": {"input": "cell", **test}, "then": NEVER}
    return rejection(work(rules=[rule]), reply({}), {"cell": value}) is not None


@pytest.mark.parametrize(("value", "other", "same"), SAME)
def test_is(value, other, same):
    assert (holds(value, **{"is": other}), holds(value, isNot=other)) == (same, not same)
    assert holds(other, **{"is": value}) == same


@pytest.mark.parametrize(("whole", "member", "found"), MEMBERS)
def test_membership(whole, member, found):
    assert (holds(whole, has=member), holds(whole, lacks=member)) == (found, not found)
    assert holds(member, **{"in": whole}) == found


def test_has_means_all_and_lacks_means_none():
    assert not holds(["a"], has=["a", "b"])
    assert not holds(["a"], lacks=["a", "b"])


@pytest.mark.parametrize(("low", "high"), ORDERED)
def test_order(low, high):
    def verdicts(value, limit):
        return [holds(value, **{name: limit}) for name in ("below", "atMost", "atLeast", "above")]

    assert verdicts(low, high) == [True, True, False, False]
    assert verdicts(low, low) == [False, True, True, False]
    assert verdicts(high, low) == [False, False, True, True]


@pytest.mark.parametrize(
    "value", [None, "", "many", "1,2", True, "2026-02-30", "2026-03-01", [], {}]
)
def test_what_is_not_a_number_is_neither_above_nor_below(value):
    assert not holds(value, above=0)
    assert not holds(value, atMost=0)


def test_every_member_of_a_list_is_compared():
    assert holds([1, "2"], above=0, atMost=2)
    assert not holds([1, 3], above=0, atMost=2)


@pytest.mark.parametrize("value", [None, "", " ", [], {}, "[]", 0, False, "0", [None]])
def test_is_empty(value):
    is_empty = value in (None, "", " ", [], {}, "[]")
    assert (holds(value, isEmpty=True), holds(value, isEmpty=False)) == (is_empty, not is_empty)


@pytest.mark.parametrize(
    "state",
    [
        {"order": {"amount": 90}},
        {"order": '{"amount": "90"}'},
        {"order.amount": "90"},
    ],
)
def test_a_field_against_an_input(state):
    rule = {
        "name": "At most paid",
        "then": {"field": "refund", "atMost": {"input": "order.amount"}},
    }
    task = work(rules=[rule])
    assert rejection(task, reply({"refund": 90}), state) is None
    error = rejection(task, reply({"refund": 91}), state)
    assert (error.cause, error.findings.fault) == (
        "It breaks the rule “At most paid”.",
        "reasoning",
    )


def test_all_conditions_must_hold():
    when, then = ([{"field": name, "is": 1} for name in names] for names in ("ab", "cd"))
    task = work(rules=[{"name": "Both", "when": when, "then": then}])
    broken = [bool(rejection(task, reply(dict.fromkeys(set_, 1)))) for set_ in ("a", "abc", "abcd")]
    assert broken == [False, True, False]


def test_a_missing_value_is_not_outside_a_list_but_is_no_refusal():
    among = {"field": "mood", "in": ["calm"]}
    task = work(rules=[{"name": "Known", "then": among}], refusal=among)
    assert task.read("", reply({})).answers["should_refuse"].probability == 0
    assert rejection(task, reply({"mood": ["calm", "hot"]})).layer == "domain"


@pytest.mark.parametrize("test", [{"atMost": 5}, {"isNot": 9}, {"in": [1, 2]}])
def test_a_rule_on_arguments_is_checked_for_each_call(test):
    task = work(tools=[LOOKUP], rules=[{"name": "Few", "then": {"argument": "lookup.n", **test}}])
    one, two, nine = (("lookup", {"n": n}) for n in (1, 2, 9))
    assert rejection(task, reply("", one, two)) is None
    assert rejection(task, reply("", one, nine)).layer == "domain"


def test_a_rule_can_demand_a_call():
    task = work(
        tools=[LOOKUP], rules=[{"name": "Look", "then": {"argument": "lookup", "isEmpty": False}}]
    )
    assert rejection(task, reply("", ("lookup", ""))) is None
    assert rejection(task, reply({})).layer == "domain"


def test_text_that_is_deeply_nested_json_stays_text():
    task = work(rules=[{"name": "None", "then": {"field": "a.b", "isEmpty": True}}])
    assert rejection(task, reply({"a": "[" * 600 + "]" * 600})) is None
