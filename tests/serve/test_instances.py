import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from covel_desktop.serve.simulator.calls import BadCall
from covel_desktop.serve.simulator.instances import instance_of

NUMBER = {"type": "number", "minimum": 0, "maximum": 1}
SELF = {"$ref": "#/$defs/node"}


def record(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


def recursive(node):
    return {"$defs": {"node": node}, **SELF}


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        (True, "simulated"),
        ({"enum": ["甲", "乙"]}, "甲"),
        ({"const": None}, None),
        ({"type": ["null", "boolean"]}, True),
        ({"type": "string", "maxLength": 3}, "sim"),
        ({"type": "string", "minLength": 11}, "simulated.."),
        ({"type": "string", "format": "date"}, "2000-01-01"),
        ({"type": "integer", "exclusiveMinimum": 10, "multipleOf": 5}, 15),
        ({"type": "integer", "exclusiveMaximum": -2}, -3),
        ({"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1}, 0.5),
        (
            {"items": {"type": "integer", "minimum": 5}, "minItems": 3, "uniqueItems": True},
            [5, 6, 7],
        ),
        ({"type": "array", "prefixItems": [{"const": 1}, {"const": 2}], "items": False}, [1, 2]),
        ({"type": "array", "maxItems": 0}, []),
        (record(a={"const": 1}, b={"const": 2}) | {"required": ["b"]}, {"b": 2}),
        ({"allOf": [record(a={"const": 1}), record(b={"const": 2})]}, {"a": 1, "b": 2}),
        ({"$defs": {"a/b": {"const": 3}}, "oneOf": [{"$ref": "#/$defs/a~1b"}]}, 3),
        (recursive(record(next={"anyOf": [SELF, {"type": "null"}]})), {"next": None}),
        (recursive(record(children={"type": "array", "items": SELF})), {"children": []}),
        (record(talk=NUMBER, fight=NUMBER, flee=NUMBER), {"talk": 0.7, "fight": 0.2, "flee": 0.1}),
        (record(a=SELF, b=SELF) | {"$defs": {"node": NUMBER}}, {"a": 0.8, "b": 0.2}),
        (record(x=NUMBER, y={"type": "number", "minimum": 9}), {"x": 0, "y": 9}),
    ],
)
def test_small_valid_values(schema, expected):
    jsonschema.Draft202012Validator(schema).validate(expected)
    assert instance_of(schema) == expected


def test_googles_older_form():
    assert instance_of({"type": "ARRAY", "min_items": "2", "items": {"type": "INTEGER"}}) == [1, 1]


@pytest.mark.parametrize("count", [1, 2, 14, 255, 2000])
def test_probabilities_sum_to_one(count):
    spread = instance_of(record(**{str(option): NUMBER for option in range(count)}))
    assert (len(spread), sum(spread.values())) == (count, pytest.approx(1))


def doubling(levels):
    links = {str(n): {"$ref": f"#/$defs/{n + 1}"} for n in range(levels)}
    nodes = {name: record(left=link, right=link) for name, link in links.items()}
    return {"$defs": nodes | {str(levels): True}, "$ref": "#/$defs/0"}


@pytest.mark.parametrize(
    "schema",
    [
        recursive(record(next=SELF)),
        {"$ref": "#"},
        {"$ref": "#/$defs/absent"},
        {"$ref": "other.json"},
        {"type": "array", "minItems": 10**12},
        {"type": "string", "minLength": 10**12},
        {"type": "integer", "minimum": 2, "maximum": 1},
        {"properties": 7},
        doubling(25),
    ],
)
def test_endless_huge_and_broken_schemas_are_refused(schema):
    with pytest.raises(BadCall, match="cannot invent"):
        instance_of(schema)


BOUNDED = st.builds(
    lambda kind, low, room: {"type": kind, "exclusiveMinimum": low, "maximum": low + room},
    st.sampled_from(["number", "integer"]),
    st.floats(-1000, 1000),
    st.integers(2, 9),
)
SCHEMAS = st.recursive(
    BOUNDED | st.sampled_from([{"type": "string"}, {"type": "null"}, {"enum": [3, "x"]}, NUMBER]),
    lambda inner: (
        st.dictionaries(st.sampled_from("abc"), inner).map(lambda named: record(**named))
        | st.lists(inner, min_size=1, max_size=3).map(lambda branches: {"anyOf": branches})
        | st.builds(
            lambda i, n: {"type": "array", "items": i, "minItems": n}, inner, st.integers(0, 2)
        )
    ),
    max_leaves=8,
)


@given(SCHEMAS)
def test_jsonschema_accepts_the_value(schema):
    assert jsonschema.Draft202012Validator(schema).is_valid(instance_of(schema))
